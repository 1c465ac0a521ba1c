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
public final class Coordinator {
    private static final Duration LONGEST_WAIT_FOR_COMMIT = Duration.ofMillis(500);

    private final TransactionLog log;
    private final Recovery recovery;
    private final TransactionManager jta;
    private final TransactionSynchronizationRegistry registry;
    private final JtaTransactionManager spring;

    /**
     * Starts Narayana.
     *
     * @param life one that is on the roll of nodes
     * @param logConnections a pool that nothing else draws on, since every commit needs it
     * @param whenFenced must end the process. A decision whose fate it never learnt may have been carried out by another
     */
    public Coordinator(Life life, DataSource logConnections, Runnable whenFenced) {
        log = new TransactionLog(life, logConnections, whenFenced);
        Narayana.configure(log);
        recovery = new Recovery(log);
        jta = Narayana.transactionManager();
        registry = Narayana.registry();
        spring = new Counting(jta);
        spring.setAutodetectUserTransaction(false);
        spring.setTransactionSynchronizationRegistry(registry);
        spring.afterPropertiesSet();
    }

    /** Whether no thread of this process is in a transaction. */
    public static boolean isIdle() {
        return Counting.UNFINISHED.get() == 0;
    }

    public Life life() {
        return log.life();
    }

    /** Whether it is one of this catalog's that has ended or been fenced, so that what it has left is anyone's to remove. */
    public boolean isOver(Life other) throws SQLException {
        return log.isOver(other);
    }

    /** The form of it that Camel takes. */
    public PlatformTransactionManager forCamel() {
        return spring;
    }

    public Recovery recovery() {
        return recovery;
    }

    /** Runs the work in the thread's transaction, or else in a new one. An exception rolls it back. */
    public <T> T call(Supplier<T> work) {
        return requireNonNull(new TransactionTemplate(spring).execute(status -> work.get()));
    }

    /** As {@link #call}, for work without a result. */
    public void run(Runnable work) {
        new TransactionTemplate(spring).executeWithoutResult(status -> work.run());
    }

    /**
     * Adds a branch to the thread's transaction that commits before the catalog's and the broker's. Narayana has one
     * such place, so any further branch commits in the order of joining.
     *
     * @param name the same as its {@link Recovery.Link} gives
     */
    public void enlistFirst(String name, XAResource resource) {
        try {
            Transaction transaction = requireNonNull(jta.getTransaction(), "no transaction");
            boolean placeIsFree = registry.getResource(Branch.First.class) == null;
            registry.putResource(Branch.First.class, name);
            afterCompletion(() -> recovery.noteUse(name));
            if (!transaction.enlistResource(
                    placeIsFree ? new Branch.First(name, resource) : new Branch(name, resource))) {
                throw new CannotCreateTransactionException(name + " could not join the transaction");
            }
        } catch (RollbackException | SystemException e) {
            throw new CannotCreateTransactionException(name + " could not join the transaction", e);
        }
    }

    /** The thread's transaction's own value for a key, which is made when it is first asked for. */
    public <T> T local(Object key, Class<T> type, Supplier<T> maker) {
        if (registry.getResource(key) == null) {
            registry.putResource(key, maker.get());
        }
        return type.cast(registry.getResource(key));
    }

    /** Runs the action as the last work of the thread's transaction. An exception rolls that back. */
    public void beforeCommit(Runnable action) {
        try {
            // Not interposed, so that the pools' connections are still open.
            requireNonNull(jta.getTransaction(), "no transaction")
                    .registerSynchronization(new Hook(action, status -> {}));
        } catch (RollbackException | SystemException e) {
            throw new CannotCreateTransactionException("The transaction takes no more work", e);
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

    /** The id under which the log will know the thread's transaction. */
    public String transactionId() {
        return requireNonNull(BasicAction.Current(), "no transaction").get_uid().stringForm();
    }

    /**
     * Whether a transaction, of which one branch is known to have committed, has committed all. That is when its record leaves the log. */
    public boolean isComplete(String transactionId) throws SQLException {
        return isOwn(transactionId) ? log.removal(transactionId).getCount() == 0 : !log.contains(transactionId);
    }

    /** Waits briefly until a transaction {@link #isComplete}. False if a branch has been left to recovery. */
    public boolean awaitCompletion(String transactionId) throws SQLException, InterruptedException {
        if (isOwn(transactionId)) {
            return log.removal(transactionId).await(2 * LONGEST_WAIT_FOR_COMMIT.toMillis(), TimeUnit.MILLISECONDS);
        }
        for (long millis = 1; !isComplete(transactionId); millis *= 2) {
            if (millis > LONGEST_WAIT_FOR_COMMIT.toMillis()) {
                return false;
            }
            Thread.sleep(millis);
        }
        return true;
    }

    /** Whether this very process began it, and so knows how it stands without asking the database. */
    private static boolean isOwn(String transactionId) {
        return new Uid(transactionId, true)
                .getHexPid()
                .equals(Utility.getProcessUid().getHexPid());
    }

    TransactionManager jta() {
        return jta;
    }

    TransactionSynchronizationRegistry registry() {
        return registry;
    }

    /** Narayana's own count leaves out the transactions that are doomed, or are being committed or rolled back. */
    private static final class Counting extends JtaTransactionManager {
        private static final long serialVersionUID = 1;
        private static final AtomicInteger UNFINISHED = new AtomicInteger();

        Counting(TransactionManager jta) {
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
