package dev.cloakroom.staging.folder;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.staging.folder.Intent.BranchId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * The XA side of a {@link TransactionalFolder}: either the branch of one work file, or recovery's view of them all.
 * Every step can be repeated after a crash at any point in it.
 */
final class FolderResource implements XAResource {
    private final TransactionalFolder folder;
    private final String identity;
    private @Nullable BranchId branch;
    private @Nullable Intent promised;

    FolderResource(TransactionalFolder folder, String identity) {
        this.folder = folder;
        this.identity = identity;
    }

    String name() {
        return "folder " + identity;
    }

    /** Reserves a name for the branch's file, joining the thread's transaction first. False if it is taken. */
    boolean reserve(String workFile, Target target, Target fallback) throws IOException {
        if (branch == null) {
            folder.coordinator().enlistFirst(name(), this);
        }
        Intent intent = new Intent(requireNonNull(branch), workFile, target, fallback);
        if (!folder.intents().reserve(intent)) {
            return false;
        }
        promised = intent;
        return true;
    }

    /** Takes back the reservation before prepare, so that the transaction can commit without this file. */
    void withdraw() throws IOException {
        Intent intent = promised;
        promised = null;
        if (intent != null) {
            folder.intents().release(intent);
        }
    }

    @Override
    public void start(Xid xid, int flags) {
        branch = BranchId.of(xid);
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        if (promised == null) {
            return XA_RDONLY;
        }
        try {
            folder.intents().sync(promised);
            // From here on, a work file that is gone counts as renamed.
            if (Disk.attributes(folder.work().resolve(promised.workFile())).isEmpty()) {
                throw new NoSuchFileException(promised.workFile());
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
            for (Intent intent : intentsOf(xid)) {
                rename(intent);
                folder.intents().release(intent);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        try {
            for (Intent intent : intentsOf(xid)) {
                // A draft is the catalog's to delete: a sender may have been promised that it stays.
                if (intent.workFile().endsWith(TransactionalFolder.SCRATCH)) {
                    Files.deleteIfExists(folder.work().resolve(intent.workFile()));
                }
                folder.intents().release(intent);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        try {
            return (flags & TMSTARTRSCAN) == 0
                    ? new Xid[0]
                    : allIntents().stream().map(Intent::branch).toArray(Xid[]::new);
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

    /** The work file alone says whether this has been done: the final file may since have been taken by its reader. */
    private void rename(Intent intent) throws IOException {
        Path source = folder.work().resolve(intent.workFile());
        Path target = intent.target().in(folder.root());
        Path parent = requireNonNull(target.getParent());
        if (Disk.attributes(source).isPresent()) {
            Disk.createFolders(parent);
            Path destination =
                    Disk.attributes(target).isPresent() ? intent.fallback().in(folder.root()) : target;
            Files.move(source, destination, StandardCopyOption.ATOMIC_MOVE);
        }
        try {
            Disk.sync(parent);
        } catch (NoSuchFileException e) {
            // The reader has taken the file, and its subfolder too.
        }
        Disk.sync(folder.work());
        requireSameFolder();
    }

    private List<Intent> intentsOf(Xid xid) throws IOException {
        if (branch != null) {
            return Stream.ofNullable(promised).toList();
        }
        return allIntents().stream()
                .filter(intent -> intent.branch().equals(BranchId.of(xid)))
                .toList();
    }

    private List<Intent> allIntents() throws IOException {
        requireSameFolder();
        List<Intent> intents = folder.intents().list();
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
