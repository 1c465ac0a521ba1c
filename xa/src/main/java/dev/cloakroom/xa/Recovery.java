package dev.cloakroom.xa;

import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.arjuna.recovery.RecoveryModule;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.jta.recovery.arjunacore.RecoveryXids;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/**
 * Settles the branches that a crash or a lost connection left prepared. It commits those that have a decision in the
 * log, and rolls back the others.
 *
 * <p>A resource that does not respond is left out of the scan, and its branches stay in the log. This is safe because
 * Narayana treats a branch as finished only if a resource of the same name has listed its branches in that scan.
 */
public final class Recovery implements AutoCloseable {
    /** Under traffic, most branches that a scan sees are about to finish. They are left until the next scan. */
    private static final int ORPHAN_GRACE_MILLIS = 1_000;

    private final TransactionLog log;
    private final List<RecoveryModule> modules;
    private final List<RecoveryResource> resources = new CopyOnWriteArrayList<>();

    /** The names of the resources that have joined a transaction since a scan last found them without branches. */
    private final Set<String> usedNames = ConcurrentHashMap.newKeySet();

    Recovery(TransactionLog log) {
        this.log = log;
        RecoveryManager manager = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
        XARecoveryModule branches = new XARecoveryModule();
        branches.addXAResourceRecoveryHelper(new ReachableResources());
        modules = List.of(new AtomicActionRecoveryModule(), branches);
        modules.forEach(manager::addModule);
        RecoveryXids.setSafetyIntervalMillis(0);
    }

    /**
     * An open connection to a resource.
     *
     * @param name the name of the resource's branches. A decided branch counts as finished if the resource of this name
     *     does not list it, so a resource that may have been replaced must have a different name.
     */
    public record ResourceConnection(String name, XAResource resource, AutoCloseable connection)
            implements AutoCloseable {
        @Override
        public void close() throws Exception {
            connection.close();
        }
    }

    /** A handle for unregistering a resource. */
    public interface Registration {
        /** Declares that no transaction uses the resource any more. Scans include it until it has nothing to settle. */
        void retire();
    }

    /**
     * Adds a resource to every later scan. This method does not wait for a running scan.
     *
     * @param label describes the resource in log messages
     * @param connector called for the first scan, and again whenever the connection has failed
     */
    public Registration register(String label, Callable<ResourceConnection> connector) {
        RecoveryResource resource = new RecoveryResource(label, connector);
        resources.add(resource);
        return resource::retire;
    }

    /** Scans once. The first scan must run before any traffic, and settles every branch that it can reach. */
    public synchronized void scan() {
        List<RecoveryResource> current = List.copyOf(resources);
        current.forEach(RecoveryResource::startCheck);
        current.forEach(RecoveryResource::awaitCheck);
        modules.forEach(RecoveryModule::periodicWorkFirstPass);
        modules.forEach(RecoveryModule::periodicWorkSecondPass);
        RecoveryXids.setSafetyIntervalMillis(ORPHAN_GRACE_MILLIS);
        current.forEach(this::updateUsedNames);
        for (RecoveryResource resource : current) {
            if (resource.isRetired() && !isNeeded(resource)) {
                resources.remove(resource);
                resource.disconnect();
            }
        }
    }

    /** Returns a message for each unreachable resource that may have a branch to settle. */
    public synchronized List<String> problems() {
        return resources.stream()
                .filter(resource -> resource.problem().isPresent() && isNeeded(resource))
                .map(resource -> resource.problem().orElseThrow() + " Its unfinished transactions are waiting for it.")
                .toList();
    }

    @Override
    public synchronized void close() {
        resources.forEach(RecoveryResource::disconnect);
    }

    /** Must be called when a transaction with a branch of this name has ended. */
    void recordUse(String name) {
        usedNames.add(name);
    }

    /** The name is removed before the listing, so that a transaction which ends during the listing is not missed. */
    private void updateUsedNames(RecoveryResource resource) {
        resource.forScan().ifPresent(xa -> {
            String name = resource.name().orElseThrow();
            if (usedNames.remove(name) && mayHaveBranches(xa)) {
                usedNames.add(name);
            }
        });
    }

    private static boolean mayHaveBranches(XAResource resource) {
        try {
            return resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN).length > 0;
        } catch (XAException e) {
            return true;
        }
    }

    /** Whether the resource may have a branch to settle that no other registration can reach. */
    private boolean isNeeded(RecoveryResource resource) {
        boolean hasSuccessor = resources.stream()
                .anyMatch(other -> !other.isRetired()
                        && other.forScan().isPresent()
                        && other.name().equals(resource.name()));
        return !hasSuccessor
                && resource.name()
                        .filter(name -> usedNames.contains(name) || isInLog(name))
                        .isPresent();
    }

    private boolean isInLog(String name) {
        try {
            return log.hasBranchNamed(name);
        } catch (SQLException e) {
            return true;
        }
    }

    private final class ReachableResources implements XAResourceRecoveryHelper {
        @Override
        public boolean initialise(String unused) {
            return true;
        }

        @Override
        public XAResource[] getXAResources() {
            return resources.stream()
                    .flatMap(resource -> resource.forScan().stream())
                    .toArray(XAResource[]::new);
        }
    }
}
