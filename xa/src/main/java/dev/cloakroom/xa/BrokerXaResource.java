package dev.cloakroom.xa;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jboss.tm.LastResource;

/** The XA resource of an Artemis session. Its branch commits after the others. */
final class BrokerXaResource extends NamedXaResource implements LastResource {
    BrokerXaResource(String name, XAResource session) {
        super(name, session);
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        int vote = super.prepare(xid);
        detachBranchFromSession();
        return vote;
    }

    /**
     * Makes the session forget its branch, to work around a fault in Artemis.
     *
     * <p>When a session fails, Artemis rolls back the last branch that the session ended, even if recovery has
     * committed that branch through another session. The resulting error blocks every message that the connection held
     * until the broker restarts. A request to commit any Xid makes the session forget its branch. This method sends one
     * during prepare, before a decision can exist.
     */
    private void detachBranchFromSession() throws XAException {
        try {
            getResource().commit(new RandomXid(UUID.randomUUID()), false);
        } catch (XAException | RuntimeException e) {
            if (!(e instanceof XAException xa && xa.errorCode == XAException.XAER_NOTA)) {
                throw rolledBackOrFailed(e);
            }
        }
    }

    /**
     * An Xid that no transaction has. It is random, so no other client can guess it and begin a transaction with it.
     */
    private record RandomXid(UUID id) implements Xid {
        @Override
        public int getFormatId() {
            return -1;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return id.toString().getBytes(US_ASCII);
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[1];
        }
    }
}
