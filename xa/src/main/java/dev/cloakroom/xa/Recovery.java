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
 * Settles the branches that a crash or a lost connection left prepared: by the log, or else by rolling back.
 *
 * <p>A resource that does not answer is left out of the scan. Narayana takes a branch for finished only if a resource of its
 * name has listed its branches in the same scan, so those of a resource that is left out stay in the log.
 */
public final class Recovery implements AutoCloseable {
    /** Under traffic, most branches that a scan sees are about to finish. They are left until the next scan. */
    private static final int ORPHAN_GRACE_MILLIS = 1_000;

    private final TransactionLog log;
    private final List<RecoveryModule> modules;
    private final List<RecoveryResource> resources = new CopyOnWriteArrayList<>();

    /** The names of the resources that have taken part in a transaction since they were last seen to have no branch. */
    private final Set<String> used = ConcurrentHashMap.newKeySet();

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
     * An open way to a resource.
     *
     * @param name the name of its branches. A decided branch that the resource of this name does not list counts as
     *     finished, so a resource that may have been replaced must have another name.
     */
    public record Link(String name, XAResource resource, AutoCloseable connection) implements AutoCloseable {
        @Override
        public void close() throws Exception {
            connection.close();
        }
    }

    /** A handle with which a resource is unregistered. */
    public interface Registration {
        /** Says that no transaction uses the resource any more. It leaves the scans once it has nothing left to settle. */
        void retire();
    }

    /**
     * Adds a resource to every later scan. This method does not wait for a running scan.
     *
     * @param label what to call it in the node's log
     * @param connector called at first, and again whenever the link has failed
     */
    public Registration register(String label, Callable<Link> connector) {
        RecoveryResource resource = new RecoveryResource(label, connector);
        resources.add(resource);
        return resource::retire;
    }

    /** Scans once. The first scan must come before any traffic, and leaves nothing that it can reach unsettled. */
    public synchronized void scan() {
        List<RecoveryResource> current = List.copyOf(resources);
        current.forEach(RecoveryResource::startCheck);
        current.forEach(RecoveryResource::awaitCheck);
        modules.forEach(RecoveryModule::periodicWorkFirstPass);
        modules.forEach(RecoveryModule::periodicWorkSecondPass);
        RecoveryXids.setSafetyIntervalMillis(ORPHAN_GRACE_MILLIS);
        current.forEach(this::noteBranches);
        for (RecoveryResource resource : current) {
            if (resource.isRetired() && !isNeeded(resource)) {
                resources.remove(resource);
                resource.disconnect();
            }
        }
    }

    /** A sentence for each resource that cannot be reached, and may have a branch to settle. */
    public synchronized List<String> problems() {
        return resources.stream()
                .filter(resource -> resource.problem().isPresent() && isNeeded(resource))
                .map(resource -> resource.problem().orElseThrow() + " Its unfinished transactions wait.")
                .toList();
    }

    @Override
    public synchronized void close() {
        resources.forEach(RecoveryResource::disconnect);
    }

    /** To be called when a transaction with a branch of this name has ended. */
    void noteUse(String name) {
        used.add(name);
    }

    /** The name is removed before the listing, so that a transaction which ends during the listing is not missed. */
    private void noteBranches(RecoveryResource resource) {
        resource.forScan().ifPresent(xa -> {
            String name = resource.name().orElseThrow();
            if (used.remove(name) && mayHaveBranches(xa)) {
                used.add(name);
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

    /** Whether it may have a branch to settle, which no other registration reaches. */
    private boolean isNeeded(RecoveryResource resource) {
        boolean hasSuccessor = resources.stream()
                .anyMatch(other -> !other.isRetired()
                        && other.forScan().isPresent()
                        && other.name().equals(resource.name()));
        return !hasSuccessor
                && resource.name()
                        .filter(name -> used.contains(name) || isInLog(name))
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
