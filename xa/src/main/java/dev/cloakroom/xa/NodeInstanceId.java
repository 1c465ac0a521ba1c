package dev.cloakroom.xa;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.jta.xa.XATxConverter;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import javax.transaction.xa.Xid;

/**
 * Identifies a node instance: one run of a node's process. The id marks every branch, decision, lease and work file
 * that the process creates. An instance has ended once its row is deleted from the table {@code node}. It never
 * returns, so any node may then settle or delete what it left.
 *
 * @param id the catalog's id, a dash, and the process's id. It is stored, so its format must not change
 */
public record NodeInstanceId(String id) {
    /** Part of the application name of this process's database connections, so that another node can terminate them. */
    static final String PROCESS_ID = HexFormat.of().toHexDigits(new SecureRandom().nextLong());

    public static NodeInstanceId ofThisProcess(String catalog) {
        return new NodeInstanceId(catalog + "-" + PROCESS_ID);
    }

    /** Returns the node instance that created a branch, or empty if the branch is not one of Narayana's. */
    public static Optional<NodeInstanceId> of(Xid branch) {
        byte[] id = branch.getGlobalTransactionId();
        return branch.getFormatId() == XATxConverter.FORMAT_ID && id.length > Uid.UID_SIZE
                ? Optional.of(new NodeInstanceId(new String(id, Uid.UID_SIZE, id.length - Uid.UID_SIZE, UTF_8)))
                : Optional.empty();
    }

    /** Other installations may share a broker or a folder, and this node must not settle their work. */
    public boolean sharesCatalogWith(NodeInstanceId other) {
        return other.id.startsWith(id.substring(0, id.indexOf('-') + 1));
    }
}
