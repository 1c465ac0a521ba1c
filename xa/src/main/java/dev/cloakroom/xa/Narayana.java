package dev.cloakroom.xa;

import com.arjuna.ats.arjuna.common.CoordinatorEnvironmentBean;
import com.arjuna.ats.arjuna.common.CoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.CoreEnvironmentBeanException;
import com.arjuna.ats.arjuna.common.RecoveryEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.objectstore.StoreManager;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.internal.jta.recovery.arjunacore.JTAActionStatusServiceXAResourceOrphanFilter;
import com.arjuna.ats.internal.jta.recovery.arjunacore.JTATransactionLogXAResourceOrphanFilter;
import com.arjuna.ats.internal.jta.resources.arjunacore.XAResourceRecord;
import com.arjuna.ats.internal.jta.resources.arjunacore.XAResourceRecordWrappingPlugin;
import com.arjuna.ats.jta.common.JTAEnvironmentBean;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.List;
import javax.transaction.xa.XAResource;
import org.jboss.tm.XAResourceWrapper;

/** Every Narayana setting that a guarantee rests on. */
final class Narayana {
    private Narayana() {}

    static void configure(TransactionLog log) {
        String node = log.life().id();
        CoreEnvironmentBean core = arjPropertyManager.getCoreEnvironmentBean();
        try {
            core.setNodeIdentifier(node);
        } catch (CoreEnvironmentBeanException e) {
            throw new IllegalArgumentException("Narayana refuses the id " + node, e);
        }
        // The default binds a socket, and lets a restarted process pass for its predecessor.
        core.setProcessImplementation(new UuidProcessId());

        // All three stores, or the other two would write to the working folder.
        NarayanaStore store = new NarayanaStore(log);
        new StoreManager(store, store, store);

        CoordinatorEnvironmentBean coordinator = arjPropertyManager.getCoordinatorEnvironmentBean();
        // A timeout rolls back without stopping the worker. Stalls are ended by idle timeouts instead.
        coordinator.setDefaultTimeout(0);
        // Recovery runs in this process, and needs no socket to ask how a transaction stands.
        coordinator.setTransactionStatusManagerEnable(false);
        coordinator.setAsyncCommit(false);

        RecoveryEnvironmentBean recovery = recoveryPropertyManager.getRecoveryEnvironmentBean();
        recovery.setRecoveryListener(false);
        // A decision never expires, however long its resource stays away.
        recovery.setExpiryScanInterval(0);
        recovery.setExpiryScannerClassNames(List.of());
        recovery.setRecoveryModuleClassNames(List.of());

        JTAEnvironmentBean jta = jtaPropertyManager.getJTAEnvironmentBean();
        jta.setXaRecoveryNodes(List.of(node));
        // A prepared branch is rolled back only if it is ours to settle, has no decision, and is not in flight.
        jta.setXaResourceOrphanFilters(List.of(
                new Orphans(log),
                new JTATransactionLogXAResourceOrphanFilter(),
                new JTAActionStatusServiceXAResourceOrphanFilter()));
        // This would take a resource that is merely unreachable for one that has finished.
        jta.setXaAssumeRecoveryComplete(false);
        jta.setXAResourceRecordWrappingPlugin(new LogResourceNames());
    }

    static TransactionManager transactionManager() {
        return jtaPropertyManager.getJTAEnvironmentBean().getTransactionManager();
    }

    static TransactionSynchronizationRegistry registry() {
        return jtaPropertyManager.getJTAEnvironmentBean().getTransactionSynchronizationRegistry();
    }

    /** With its resource's name in the log, a branch that this resource no longer lists is known to be finished. */
    private static final class LogResourceNames implements XAResourceRecordWrappingPlugin {
        @Override
        public void transcribeWrapperData(XAResourceRecord record) {
            if (record.value() instanceof XAResourceWrapper named) {
                record.setJndiName(named.getJndiName());
            }
        }

        @Override
        public Integer getEISName(XAResource resource) {
            return 0;
        }

        @Override
        public String getEISName(Integer key) {
            return "";
        }
    }
}
