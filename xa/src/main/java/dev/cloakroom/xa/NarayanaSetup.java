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

/** Applies every Narayana setting that a guarantee depends on. */
final class NarayanaSetup {
    private NarayanaSetup() {}

    static void configure(TransactionLog log) {
        String node = log.nodeInstanceId().id();
        CoreEnvironmentBean core = arjPropertyManager.getCoreEnvironmentBean();
        try {
            core.setNodeIdentifier(node);
        } catch (CoreEnvironmentBeanException e) {
            throw new IllegalArgumentException("Narayana rejected the node identifier " + node, e);
        }
        // The default binds a socket, and can give a restarted process the same id as its predecessor.
        core.setProcessImplementation(new UuidProcessId());

        // All three stores are replaced. Otherwise the other two would write to the working folder.
        NarayanaStore store = new NarayanaStore(log);
        new StoreManager(store, store, store);

        CoordinatorEnvironmentBean coordinator = arjPropertyManager.getCoordinatorEnvironmentBean();
        // A timeout would roll back without stopping the worker. Idle timeouts end stalled transfers instead.
        coordinator.setDefaultTimeout(0);
        // Recovery runs in this process, so it needs no socket to query a transaction's status.
        coordinator.setTransactionStatusManagerEnable(false);
        coordinator.setAsyncCommit(false);

        RecoveryEnvironmentBean recovery = recoveryPropertyManager.getRecoveryEnvironmentBean();
        recovery.setRecoveryListener(false);
        // A decision never expires, however long its resource is unreachable.
        recovery.setExpiryScanInterval(0);
        recovery.setExpiryScannerClassNames(List.of());
        recovery.setRecoveryModuleClassNames(List.of());

        JTAEnvironmentBean jta = jtaPropertyManager.getJTAEnvironmentBean();
        jta.setXaRecoveryNodes(List.of(node));
        // A prepared branch is rolled back only if this node may settle it, it has no decision, and it is not in
        // flight.
        jta.setXaResourceOrphanFilters(List.of(
                new OrphanFilter(log),
                new JTATransactionLogXAResourceOrphanFilter(),
                new JTAActionStatusServiceXAResourceOrphanFilter()));
        // If this were true, an unreachable resource would be treated as one that has finished its branch.
        jta.setXaAssumeRecoveryComplete(false);
        jta.setXAResourceRecordWrappingPlugin(new ResourceNamePlugin());
    }

    static TransactionManager transactionManager() {
        return jtaPropertyManager.getJTAEnvironmentBean().getTransactionManager();
    }

    static TransactionSynchronizationRegistry registry() {
        return jtaPropertyManager.getJTAEnvironmentBean().getTransactionSynchronizationRegistry();
    }

    /**
     * Writes each resource's name to the log. Recovery then knows that a branch is finished when the resource of that
     * name no longer lists it.
     */
    private static final class ResourceNamePlugin implements XAResourceRecordWrappingPlugin {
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
