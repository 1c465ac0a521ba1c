package dev.cloakroom.staging.folder;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.staging.folder.RenameIntent.BranchId;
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
 * The XA resource of a {@link TransactionalFolder}. An instance is either the branch of one transaction, or recovery's
 * view of all branches. Every step is safe to repeat after a crash at any point. A step that exceeds its time limit may
 * also safely finish while recovery runs.
 */
final class FolderXaResource implements XAResource {
    /**
     * How long a transaction waits, in total, for names that other transactions have reserved. A reservation lasts for
     * only one commit, so waiting is worthwhile.
     */
    private static final Duration RESERVATION_WAIT = Duration.ofSeconds(3);

    /** The timeout for prepare, commit and rollback, during which the transaction holds a connection and row locks. */
    private static final Duration STEP_TIMEOUT = Duration.ofSeconds(30);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

    private final TransactionalFolder folder;
    private final String identity;
    private @Nullable BranchId branch;
    /** The renames to perform at commit, by work file name. */
    private final Map<String, RenameIntent> pendingRenames = new LinkedHashMap<>();

    private final Map<UUID, RelativePath> reserved = new HashMap<>();

    private Duration remainingWait = RESERVATION_WAIT;

    FolderXaResource(TransactionalFolder folder, String identity) {
        this.folder = folder;
        this.identity = identity;
    }

    String name() {
        return "folder " + identity;
    }

    /** Adds a rename without reserving its target. The target must be a name that no other writer would use. */
    void addRename(String workFile, RelativePath target) {
        pendingRenames.put(workFile, new RenameIntent(ensureEnlisted(), workFile, target, target));
    }

    /**
     * Adds a rename and reserves its target. Returns false if this transaction has already reserved the name, or if
     * another transaction does not release it in time.
     */
    boolean reserve(String workFile, RelativePath target, RelativePath fallback) throws IOException {
        RelativePath own = reserved.get(target.key());
        if (own != null && !own.equals(target)) {
            // Only the file system knows whether two spellings are the same name, and only once one of the files
            // exists. After the rollback, each file is delivered in its own transaction.
            throw new CannotCreateTransactionException("Two spellings of a name cannot share a transaction");
        }
        RenameIntent intent = new RenameIntent(ensureEnlisted(), workFile, target, fallback);
        while (!folder.intents().reserve(intent)) {
            if (own != null || remainingWait.isNegative()) {
                return false;
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            remainingWait = remainingWait.minus(POLL_INTERVAL);
        }
        pendingRenames.put(workFile, intent);
        reserved.put(target.key(), target);
        return true;
    }

    /** Cancels a rename before prepare, so that the transaction can commit without this file. */
    void cancelRename(String workFile) throws IOException {
        RenameIntent intent = pendingRenames.remove(workFile);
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
        if (pendingRenames.isEmpty()) {
            return XA_RDONLY;
        }
        try {
            folder.intents().record(BranchId.of(xid), pendingRenames.values());
            // After prepare, a missing work file counts as renamed, so each one must exist now.
            for (String workFile : pendingRenames.keySet()) {
                if (DurableFiles.attributes(folder.workFolder().resolve(workFile))
                        .isEmpty()) {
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
            Collection<RenameIntent> intents = intentsOf(xid);
            Set<Path> parents = new HashSet<>();
            try {
                // A failed rename does not stop the others.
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
            Collection<RenameIntent> intents = intentsOf(xid);
            for (RenameIntent intent : intents) {
                // Drafts are deleted only through the catalog, because a sender may still resume one.
                if (intent.workFile().endsWith(TransactionalFolder.SCRATCH_SUFFIX)) {
                    Files.deleteIfExists(folder.workFolder().resolve(intent.workFile()));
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
                    : allIntents().stream().map(RenameIntent::branch).distinct().toArray(Xid[]::new);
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

    private BranchId ensureEnlisted() {
        if (branch == null) {
            folder.coordinator()
                    .enlistFirst(
                            name(),
                            new TimeLimitedXaResource(
                                    this, new TimeLimiter("The folder " + folder.root(), STEP_TIMEOUT)));
        }
        return requireNonNull(branch);
    }

    /**
     * Performs a rename, and returns the target's folder. The rename is already done if the work file is missing. The
     * target proves nothing, because the folder's reader may have removed it.
     */
    private Path rename(RenameIntent intent) throws IOException {
        Path source = folder.workFolder().resolve(intent.workFile());
        Path target = intent.target().resolveIn(folder.root());
        Path parent = requireNonNull(target.getParent());
        if (DurableFiles.attributes(source).isPresent()) {
            DurableFiles.createFolders(parent);
            Path destination = DurableFiles.attributes(target).isPresent()
                    ? intent.fallback().resolveIn(folder.root())
                    : target;
            Files.move(source, destination, StandardCopyOption.ATOMIC_MOVE);
        }
        return parent;
    }

    private void sync(Set<Path> parents) throws IOException {
        for (Path parent : parents) {
            try {
                DurableFiles.sync(parent);
            } catch (NoSuchFileException e) {
                // The folder's reader has removed the file and its subfolder.
            }
        }
        DurableFiles.sync(folder.workFolder());
        requireSameFolder();
    }

    private void end(Xid xid, Collection<RenameIntent> intents) throws IOException {
        for (RenameIntent intent : intents) {
            if (branch == null || !reserved.isEmpty()) {
                folder.intents().release(intent);
            }
        }
        folder.intents().forget(BranchId.of(xid));
    }

    private Collection<RenameIntent> intentsOf(Xid xid) throws IOException {
        if (branch != null) {
            return pendingRenames.values();
        }
        return allIntents().stream()
                .filter(intent -> intent.branch().equals(BranchId.of(xid)))
                .toList();
    }

    private Set<RenameIntent> allIntents() throws IOException {
        requireSameFolder();
        Set<RenameIntent> intents = folder.intents().list();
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
