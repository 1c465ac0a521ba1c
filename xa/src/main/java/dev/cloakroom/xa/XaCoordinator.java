package dev.cloakroom.xa;

import static java.util.Objects.requireNonNull;

import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.arjuna.coordinator.BasicAction;
import com.arjuna.ats.arjuna.utils.Utility;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import javax.transaction.xa.XAResource;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The node's transaction manager. Narayana is a singleton, so a JVM can start only one. */
public final class XaCoordinator {
    private static final Duration MAX_COMMIT_WAIT = Duration.ofMillis(500);

    private final TransactionLog log;
    private final Recovery recovery;
    private final TransactionManager jta;
    private final TransactionSynchronizationRegistry registry;
    private final JtaTransactionManager spring;

    /**
     * Starts Narayana.
     *
     * @param nodeInstanceId must already have its row in the table {@code node}
     * @param logConnections a dedicated pool, because every commit needs a connection from it
     * @param whenFenced must end the process. Another node may already have carried out a decision, although this node
     *     never learned whether that decision was logged
     */
    public XaCoordinator(NodeInstanceId nodeInstanceId, DataSource logConnections, Runnable whenFenced) {
        log = new TransactionLog(nodeInstanceId, logConnections, whenFenced);
        NarayanaSetup.configure(log);
        recovery = new Recovery(log);
        jta = NarayanaSetup.transactionManager();
        registry = NarayanaSetup.registry();
        spring = new CountingTransactionManager(jta);
        spring.setAutodetectUserTransaction(false);
        spring.setTransactionSynchronizationRegistry(registry);
        spring.afterPropertiesSet();
    }

    /** Whether no thread of this process is in a transaction. */
    public static boolean isIdle() {
        return CountingTransactionManager.UNFINISHED.get() == 0;
    }

    public NodeInstanceId nodeInstanceId() {
        return log.nodeInstanceId();
    }

    /** Whether a node instance of this catalog has stopped or been fenced. Any node may then clean up after it. */
    public boolean hasEnded(NodeInstanceId other) throws SQLException {
        return log.hasEnded(other);
    }

    /** Returns the Spring transaction manager that Camel routes use. */
    public PlatformTransactionManager springTransactionManager() {
        return spring;
    }

    public Recovery recovery() {
        return recovery;
    }

    /** Runs the work in the thread's transaction, or in a new one if there is none. An exception causes a rollback. */
    public <T> T call(Supplier<T> work) {
        return requireNonNull(new TransactionTemplate(spring).execute(status -> work.get()));
    }

    /** As {@link #call}, for work without a result. */
    public void run(Runnable work) {
        new TransactionTemplate(spring).executeWithoutResult(status -> work.run());
    }

    /**
     * Adds a branch to the thread's transaction that commits before those of the catalog and the broker. Narayana
     * allows only one such branch, so any further branches commit in the order in which they were enlisted.
     *
     * @param name must equal the name in the resource's {@link Recovery.ResourceConnection}
     */
    public void enlistFirst(String name, XAResource resource) {
        try {
            Transaction transaction = requireNonNull(jta.getTransaction(), "no transaction");
            boolean isFirst = !hasFirstBranch().getAndSet(true);
            afterCompletion(() -> recovery.recordUse(name));
            if (!transaction.enlistResource(
                    isFirst ? new NamedXaResource.CommitsFirst(name, resource) : new NamedXaResource(name, resource))) {
                throw new CannotCreateTransactionException(name + " could not join the transaction");
            }
        } catch (RollbackException | SystemException e) {
            throw new CannotCreateTransactionException(name + " could not join the transaction", e);
        }
    }

    /**
     * Makes the thread's transaction commit in two phases, although the broker takes no part in it. A single branch would commit in one phase, whose outcome
     * is unknown if the connection is lost.
     */
    public void requireTwoPhases() {
        try {
            if (!requireNonNull(jta.getTransaction(), "no transaction").enlistResource(new ReadOnlyBranch())) {
                throw new CannotCreateTransactionException("The transaction no longer accepts work");
            }
        } catch (RollbackException | SystemException e) {
            throw new CannotCreateTransactionException("The transaction no longer accepts work", e);
        }
    }

    /** Returns the value that the thread's transaction holds for a key, and creates it on first use. */
    public <T> T transactionLocal(Object key, Class<T> type, Supplier<T> factory) {
        if (registry.getResource(key) == null) {
            registry.putResource(key, factory.get());
        }
        return type.cast(registry.getResource(key));
    }

    /** Runs the action just before the thread's transaction commits. An exception causes a rollback. */
    public void beforeCommit(Runnable action) {
        try {
            // The synchronization is not interposed, so that it runs while the pooled connections are still open.
            requireNonNull(jta.getTransaction(), "no transaction")
                    .registerSynchronization(new Hook(action, status -> {}));
        } catch (RollbackException | SystemException e) {
            throw new CannotCreateTransactionException("The transaction no longer accepts work", e);
        }
    }

    /** Runs the action if the thread's transaction commits, unless the process dies first. */
    public void afterCommit(Runnable action) {
        after(true, action);
    }

    public void afterRollback(Runnable action) {
        after(false, action);
    }

    public void afterCompletion(Runnable action) {
        registry.registerInterposedSynchronization(new Hook(() -> {}, status -> action.run()));
    }

    private void after(boolean commit, Runnable action) {
        registry.registerInterposedSynchronization(new Hook(() -> {}, status -> {
            if ((status == Status.STATUS_COMMITTED) == commit) {
                action.run();
            }
        }));
    }

    private record Hook(Runnable before, IntConsumer after) implements Synchronization {
        @Override
        public void beforeCompletion() {
            before.run();
        }

        @Override
        public void afterCompletion(int status) {
            after.accept(status);
        }
    }

    /** Returns the id that the thread's transaction will have in the transaction log. */
    public String transactionId() {
        return requireNonNull(BasicAction.Current(), "no transaction").get_uid().stringForm();
    }

    /**
     * Whether all branches of a transaction have committed, which is when its record leaves the log. The caller must
     * know that at least one branch has committed.
     */
    public boolean isComplete(String transactionId) throws SQLException {
        return isFromThisProcess(transactionId)
                ? log.removalLatch(transactionId).getCount() == 0
                : !log.contains(transactionId);
    }

    /** Waits briefly until a transaction {@link #isComplete}. Returns false if a branch has been left to recovery. */
    public boolean awaitCompletion(String transactionId) throws SQLException, InterruptedException {
        if (isFromThisProcess(transactionId)) {
            return log.removalLatch(transactionId).await(2 * MAX_COMMIT_WAIT.toMillis(), TimeUnit.MILLISECONDS);
        }
        for (long millis = 1; !isComplete(transactionId); millis *= 2) {
            if (millis > MAX_COMMIT_WAIT.toMillis()) {
                return false;
            }
            Thread.sleep(millis);
        }
        return true;
    }

    /** Whether this process began the transaction, and so knows its state without a database query. */
    private static boolean isFromThisProcess(String transactionId) {
        return new Uid(transactionId, true)
                .getHexPid()
                .equals(Utility.getProcessUid().getHexPid());
    }

    /** Whether the thread's transaction has a branch that commits before the catalog's. The flag stays readable during the commit. */
    AtomicBoolean hasFirstBranch() {
        return transactionLocal(NamedXaResource.CommitsFirst.class, AtomicBoolean.class, AtomicBoolean::new);
    }

    TransactionLog log() {
        return log;
    }

    TransactionManager jta() {
        return jta;
    }

    TransactionSynchronizationRegistry registry() {
        return registry;
    }

    /**
     * Counts unfinished transactions. Narayana's own count omits those that are marked for rollback, and those that are
     * being committed or rolled back.
     */
    private static final class CountingTransactionManager extends JtaTransactionManager {
        private static final long serialVersionUID = 1;
        private static final AtomicInteger UNFINISHED = new AtomicInteger();

        CountingTransactionManager(TransactionManager jta) {
            super(jta);
        }

        @Override
        protected void doBegin(Object transaction, TransactionDefinition definition) {
            super.doBegin(transaction, definition);
            UNFINISHED.incrementAndGet();
        }

        @Override
        protected void doCleanupAfterCompletion(Object transaction) {
            UNFINISHED.decrementAndGet();
            super.doCleanupAfterCompletion(transaction);
        }
    }
}
