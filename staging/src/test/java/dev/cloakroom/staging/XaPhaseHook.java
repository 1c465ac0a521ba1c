package dev.cloakroom.staging;

import com.arjuna.ats.jta.common.jtaPropertyManager;
import dev.cloakroom.contracts.Work;
import java.util.Map;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jboss.tm.LastResource;

/** An empty XA branch that runs a test's code in some phases of a transaction: prepare, commit or rollback. */
class XaPhaseHook implements XAResource {
    private final Map<String, Work> phases;

    private XaPhaseHook(Map<String, Work> phases) {
        this.phases = phases;
    }

    private static final class CommitsLast extends XaPhaseHook implements LastResource {
        CommitsLast(Map<String, Work> phases) {
            super(phases);
        }
    }

    /** Adds a branch that commits before the catalog's, as a folder's does. */
    static void enlist(String phase, Work work) {
        XaFixture.SHARED.coordinator.enlistFirst("bystander", new XaPhaseHook(Map.of(phase, work)));
    }

    /** Adds a branch that commits after the catalog's, as the broker's does. */
    static void enlistLast(Map<String, Work> phases) throws Exception {
        jtaPropertyManager
                .getJTAEnvironmentBean()
                .getTransactionManager()
                .getTransaction()
                .enlistResource(new CommitsLast(phases));
    }

    @Override
    public int prepare(Xid xid) {
        run("prepare");
        return XA_OK;
    }

    @Override
    public void commit(Xid xid, boolean onePhase) {
        run("commit");
    }

    @Override
    public void rollback(Xid xid) {
        run("rollback");
    }

    @Override
    public void start(Xid xid, int flags) {}

    @Override
    public void end(Xid xid, int flags) {}

    @Override
    public void forget(Xid xid) {}

    @Override
    public Xid[] recover(int flags) {
        return new Xid[0];
    }

    @Override
    public boolean isSameRM(XAResource other) {
        return false;
    }

    @Override
    public int getTransactionTimeout() {
        return 0;
    }

    @Override
    public boolean setTransactionTimeout(int seconds) {
        return false;
    }

    private void run(String phase) {
        XaFixture.unchecked(phases.getOrDefault(phase, () -> {}));
    }
}
