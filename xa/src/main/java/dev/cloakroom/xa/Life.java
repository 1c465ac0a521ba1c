package dev.cloakroom.xa;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.jta.xa.XATxConverter;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import javax.transaction.xa.Xid;

/**
 * One process's time as a node. Its id marks every branch, decision, lease and work file that the process makes. A life
 * is over once its row has left the table {@code node}, and never comes back, so whoever finds that can settle them.
 *
 * @param id that of the catalog, a dash, and that of the process. It is stored, so its form is fixed
 */
public record Life(String id) {
    /** The connections of this process bear it in their name, so that another node can end them. */
    static final String PROCESS = HexFormat.of().toHexDigits(new SecureRandom().nextLong());

    public static Life ofThisProcess(String catalog) {
        return new Life(catalog + "-" + PROCESS);
    }

    /** Empty for the branch of another kind of transaction manager. */
    public static Optional<Life> of(Xid branch) {
        byte[] id = branch.getGlobalTransactionId();
        return branch.getFormatId() == XATxConverter.FORMAT_ID && id.length > Uid.UID_SIZE
                ? Optional.of(new Life(new String(id, Uid.UID_SIZE, id.length - Uid.UID_SIZE, UTF_8)))
                : Optional.empty();
    }

    /** Other installations may share a broker or a folder, and their work is not ours to settle. */
    public boolean sharesCatalogWith(Life other) {
        return other.id.startsWith(id.substring(0, id.indexOf('-') + 1));
    }
}
