package dev.cloakroom.xa;

import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.arjuna.recovery.RecoveryModule;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.jta.recovery.arjunacore.RecoveryXids;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Settles the branches that a crash or a lost connection left prepared: by the log, or else by rolling back. */
public final class Recovery implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    /** Under traffic, most branches that a scan sees are about to finish. They are left until the next scan. */
    private static final int ORPHAN_GRACE_MILLIS = 1_000;

    private final XARecoveryModule branches;
    private final List<RecoveryModule> modules;
    private final List<Registered> resources = new ArrayList<>();

    Recovery() {
        RecoveryManager manager = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
        branches = new XARecoveryModule();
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
    public record Link(String name, XAResource resource, AutoCloseable connection) {}

    /**
     * Has every scan visit a resource.
     *
     * @param label what to call it in the node's log
     * @param connector called at first, and again whenever the link has failed
     */
    public synchronized void register(String label, Callable<Link> connector) {
        add(new Registered(label, connector, 0));
    }

    /** As that, for one that rests after a failure for four times as long as that took, so that it holds up no other. */
    synchronized void registerDestination(String label, Callable<Link> connector) {
        add(new Registered(label, connector, 4));
    }

    private void add(Registered resource) {
        resources.add(resource);
        branches.addXAResourceRecoveryHelper(resource);
    }

    /** Scans once. The first scan must come before any traffic, and leaves nothing that it can reach unsettled. */
    public synchronized void scan() {
        modules.forEach(RecoveryModule::periodicWorkFirstPass);
        modules.forEach(RecoveryModule::periodicWorkSecondPass);
        RecoveryXids.setSafetyIntervalMillis(ORPHAN_GRACE_MILLIS);
    }

    @Override
    public synchronized void close() {
        resources.forEach(Registered::disconnect);
    }

    private static final class Registered implements XAResourceRecoveryHelper {
        private final String label;
        private final Callable<Link> connector;
        private @Nullable Link link;
        private boolean reachable = true;
        private long restUntil = System.nanoTime();

        private final int rest;

        Registered(String label, Callable<Link> connector, int rest) {
            this.rest = rest;
            this.label = label;
            this.connector = connector;
        }

        @Override
        public boolean initialise(String unused) {
            return true;
        }

        @Override
        public XAResource[] getXAResources() {
            long start = System.nanoTime();
            if (start - restUntil < 0) {
                return new XAResource[0];
            }
            try {
                Link open = connect();
                reachable = true;
                return new XAResource[] {new Branch(open.name(), open.resource())};
            } catch (Exception e) {
                if (reachable) {
                    LOG.warn("Recovery cannot reach {}, and keeps trying: {}", label, e.toString());
                }
                reachable = false;
                restUntil = System.nanoTime() + rest * (System.nanoTime() - start);
                return new XAResource[0];
            }
        }

        private Link connect() throws Exception {
            if (link != null) {
                try {
                    link.resource().recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN);
                    return link;
                } catch (XAException | RuntimeException e) {
                    disconnect();
                }
            }
            link = connector.call();
            return link;
        }

        void disconnect() {
            try {
                if (link != null) {
                    link.connection().close();
                }
            } catch (Exception e) {
                LOG.debug("The link to {} was already broken", label, e);
            }
            link = null;
        }
    }
}
