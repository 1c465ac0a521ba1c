package dev.cloakroom.xa;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jboss.tm.LastResource;

/** The branch of an Artemis session. It commits after the others. */
final class BrokerBranch extends Branch implements LastResource {
    BrokerBranch(String name, XAResource session) {
        super(name, session);
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        int vote = super.prepare(xid);
        disown();
        return vote;
    }

    /**
     * A session that fails rolls back the branch that it ended last, even if recovery has committed that through another
     * session. The error then strands every message that its connection held, until the broker restarts. Asking for any
     * commit makes the session forget its branch, and comes here before there can be a decision.
     */
    private void disown() throws XAException {
        try {
            getResource().commit(new Unknown(UUID.randomUUID()), false);
        } catch (XAException | RuntimeException e) {
            if (!(e instanceof XAException xa && xa.errorCode == XAException.XAER_NOTA)) {
                throw rolledBackOrFailed(e);
            }
        }
    }

    /** No transaction has this id, and no other client can guess it and begin one. */
    private record Unknown(UUID id) implements Xid {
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
