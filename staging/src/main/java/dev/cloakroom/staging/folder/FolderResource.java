package dev.cloakroom.staging.folder;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.staging.folder.Intent.BranchId;
import dev.cloakroom.xa.TimeLimitedXaResource;
import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.CannotCreateTransactionException;

/**
 * The XA side of a {@link TransactionalFolder}: either the branch of one transaction, or recovery's view of them all.
 * Every step can be repeated after a crash at any point in it, and can end after its time limit, beside recovery.
 */
final class FolderResource implements XAResource {
    /** A reservation lasts for one commit, so it is worth waiting for. This is for all of a transaction's files together. */
    private static final Duration RESERVATION_WAIT = Duration.ofSeconds(3);

    /** For prepare, commit and rollback. Meanwhile the transaction holds a connection and row locks that others need. */
    private static final Duration STEP_LIMIT = Duration.ofSeconds(30);

    private static final Duration PAUSE = Duration.ofMillis(2);

    private final TransactionalFolder folder;
    private final String identity;
    private @Nullable BranchId branch;
    /** By their work files. */
    private final Map<String, Intent> promised = new LinkedHashMap<>();

    private final Map<UUID, Target> reserved = new HashMap<>();

    private Duration patience = RESERVATION_WAIT;

    FolderResource(TransactionalFolder folder, String identity) {
        this.folder = folder;
        this.identity = identity;
    }

    String name() {
        return "folder " + identity;
    }

    /** Promises a name that nobody else would take. */
    void promise(String workFile, Target target) {
        promised.put(workFile, new Intent(join(), workFile, target, target));
    }

    /** Promises a name, and reserves it. False if this transaction has it already, or another keeps it. */
    boolean reserve(String workFile, Target target, Target fallback) throws IOException {
        Target own = reserved.get(target.key());
        if (own != null && !own.equals(target)) {
            // Only the file system knows whether they are one name, once either is there. After a rollback they come
            // singly.
            throw new CannotCreateTransactionException("Two spellings of a name cannot share a transaction");
        }
        Intent intent = new Intent(join(), workFile, target, fallback);
        while (!folder.intents().reserve(intent)) {
            if (own != null || patience.isNegative()) {
                return false;
            }
            LockSupport.parkNanos(PAUSE.toNanos());
            patience = patience.minus(PAUSE);
        }
        promised.put(workFile, intent);
        reserved.put(target.key(), target);
        return true;
    }

    /** Takes back a promise before prepare, so that the transaction can commit without this file. */
    void withdraw(String workFile) throws IOException {
        Intent intent = promised.remove(workFile);
        if (intent != null) {
            reserved.remove(intent.target().key());
            folder.intents().release(intent);
        }
    }

    @Override
    public void start(Xid xid, int flags) {
        branch = BranchId.of(xid);
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        if (promised.isEmpty()) {
            return XA_RDONLY;
        }
        try {
            folder.intents().record(BranchId.of(xid), promised.values());
            // From here on, a work file that is gone counts as renamed.
            for (String workFile : promised.keySet()) {
                if (Disk.attributes(folder.work().resolve(workFile)).isEmpty()) {
                    throw new NoSuchFileException(workFile);
                }
            }
            requireSameFolder();
            return XA_OK;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        try {
            Collection<Intent> intents = intentsOf(xid);
            Set<Path> parents = new HashSet<>();
            try {
                // One that fails keeps no other from its name.
                IOConsumer.forAll(intent -> parents.add(rename(intent)), intents);
            } finally {
                sync(parents);
            }
            end(xid, intents);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        try {
            Collection<Intent> intents = intentsOf(xid);
            for (Intent intent :
                    intents) { // A draft is the catalog's to delete: a sender may have been promised that it stays.
                if (intent.workFile().endsWith(TransactionalFolder.SCRATCH)) {
                    Files.deleteIfExists(folder.work().resolve(intent.workFile()));
                }
            }
            end(xid, intents);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        try {
            return (flags & TMSTARTRSCAN) == 0
                    ? new Xid[0]
                    : allIntents().stream().map(Intent::branch).distinct().toArray(Xid[]::new);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void end(Xid xid, int flags) {}

    @Override
    public void forget(Xid xid) {}

    @Override
    public boolean isSameRM(XAResource other) {
        return other == this;
    }

    @Override
    public int getTransactionTimeout() {
        return 0;
    }

    @Override
    public boolean setTransactionTimeout(int seconds) {
        return false;
    }

    private BranchId join() {
        if (branch == null) {
            folder.coordinator()
                    .enlistFirst(
                            name(),
                            new TimeLimitedXaResource(
                                    this, new TimeLimiter("The folder " + folder.root(), STEP_LIMIT)));
        }
        return requireNonNull(branch);
    }

    /** Returns its folder. The work file alone says whether it is done: the final one may have been taken by its reader. */
    private Path rename(Intent intent) throws IOException {
        Path source = folder.work().resolve(intent.workFile());
        Path target = intent.target().in(folder.root());
        Path parent = requireNonNull(target.getParent());
        if (Disk.attributes(source).isPresent()) {
            Disk.createFolders(parent);
            Path destination =
                    Disk.attributes(target).isPresent() ? intent.fallback().in(folder.root()) : target;
            Files.move(source, destination, StandardCopyOption.ATOMIC_MOVE);
        }
        return parent;
    }

    private void sync(Set<Path> parents) throws IOException {
        for (Path parent : parents) {
            try {
                Disk.sync(parent);
            } catch (NoSuchFileException e) {
                // The reader has taken the file, and its subfolder too.
            }
        }
        Disk.sync(folder.work());
        requireSameFolder();
    }

    private void end(Xid xid, Collection<Intent> intents) throws IOException {
        for (Intent intent : intents) {
            if (branch == null || !reserved.isEmpty()) {
                folder.intents().release(intent);
            }
        }
        folder.intents().forget(BranchId.of(xid));
    }

    private Collection<Intent> intentsOf(Xid xid) throws IOException {
        if (branch != null) {
            return promised.values();
        }
        return allIntents().stream()
                .filter(intent -> intent.branch().equals(BranchId.of(xid)))
                .toList();
    }

    private Set<Intent> allIntents() throws IOException {
        requireSameFolder();
        Set<Intent> intents = folder.intents().list();
        requireSameFolder();
        return intents;
    }

    private void requireSameFolder() throws IOException {
        if (!folder.identity().equals(identity)) {
            throw new IOException(folder.root() + " has been replaced by another folder");
        }
    }

    private static XAException failure(IOException cause) {
        XAException failure = new XAException(XAException.XAER_RMFAIL);
        failure.initCause(cause);
        return failure;
    }
}
