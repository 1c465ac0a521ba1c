package dev.cloakroom.staging.folder;

import dev.cloakroom.sql.OutletFolderDao;
import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/**
 * An outlet's folder, with the checks that it is the right one: not the bare mount point of a share, and the same folder as
 * on the other nodes.
 *
 * <p>The catalog remembers the folder's identity, and the file system that it was on. A folder that was emptied or made again
 * has lost its identity but is on the same file system. A bare mount point is on another.
 */
public final class OutletFolder implements AutoCloseable {
    /** An operator creates an entry of this name in the work folder to confirm that the folder is the right one. */
    private static final String ACCEPT = "accept";

    private final String outlet;
    private final TransactionalFolder folder;
    private final OutletFolderDao records;
    private final MountTable mounts;
    private final TimeLimiter limiter;
    private volatile @Nullable Fingerprint verified;

    /** It is created once at most, so that a folder which goes missing is reported and not replaced. */
    private volatile boolean mayCreate = true;

    private record Fingerprint(String identity, Object device) {}

    /**
     * What is at the folder's path now.
     *
     * @param missingMount a mount point at or above it, where the file system that is configured is not mounted
     * @param emptyFolder the folder, or the closest one above it that exists, if that is empty
     */
    private record Observation(
            boolean isAccepted,
            Optional<String> identity,
            Mount mount,
            Optional<Path> missingMount,
            Optional<Path> emptyFolder) {}

    /** It takes over the transactional folder, and does not yet touch the disk. */
    public OutletFolder(String outlet, TransactionalFolder folder, OutletFolderDao records, MountTable mounts) {
        this.outlet = outlet;
        this.folder = folder;
        this.records = records;
        this.mounts = mounts;
        this.limiter = new TimeLimiter("The folder " + folder.root(), TimeLimiter.DEFAULT_LIMIT);
    }

    /** Where files are written, after {@link #verify}. */
    public TransactionalFolder files() {
        return folder;
    }

    /**
     * To be called before each delivery. It has a time limit, and asks the catalog only if the folder has changed.
     *
     * @throws FolderUnavailableException if deliveries must wait for the right folder
     */
    public void verify() throws IOException {
        if (limiter.call(this::fingerprint)
                .filter(found -> found.equals(verified))
                .isEmpty()) {
            inspect();
        }
    }

    /** The cause of a failed write: a {@link FolderUnavailableException} if the folder has gone since it was verified. */
    public IOException explain(IOException failure) {
        try {
            if (!(failure instanceof FolderUnavailableException)) {
                verify();
            }
            return failure;
        } catch (IOException e) {
            return e;
        }
    }

    /**
     * Makes every check, even if the folder has stopped answering, and then deletes abandoned work files. To be called
     * regularly.
     */
    public void checkAndSweep() throws IOException {
        inspect();
        limiter.run(folder::sweep);
    }

    @Override
    public void close() {
        folder.close();
    }

    /** Several threads may do this at once. The catalog is asked outside the time limit, which is for the folder alone. */
    private void inspect() throws IOException {
        try {
            Observation seen = limiter.probe(this::observe);
            if (!seen.isAccepted()) {
                requireExpectedMount(seen);
            }
            Mount mount = seen.mount();
            Fingerprint found = limiter.call(() -> adopt(mount));
            records.record(
                    outlet,
                    folder.root().toString(),
                    new OutletFolderDao.Sighting(found.identity(), mount.point().toString(), mount.type()));
            if (seen.isAccepted()) {
                limiter.run(() -> Files.deleteIfExists(acceptance()));
            }
            requireSameOnOtherNodes();
            verified = found;
        } catch (IOException e) {
            verified = null;
            throw e;
        }
    }

    private Observation observe() throws IOException {
        Path root = folder.root();
        Optional<String> identity = fingerprint().map(Fingerprint::identity);
        Path existing = MountTable.closestExisting(root);
        if (Files.notExists(existing)) {
            // It is a link to a folder that is gone.
            throw missing();
        }
        return new Observation(
                Files.exists(acceptance()),
                identity,
                mounts.mountOf(root),
                mounts.missingMountOf(root),
                identity.isEmpty() && Files.isReadable(existing) && PathUtils.isEmptyDirectory(existing)
                        ? Optional.of(existing)
                        : Optional.empty());
    }

    private Fingerprint adopt(Mount expected) throws IOException {
        Path root = folder.root();
        if (mayCreate) {
            Disk.createFolders(root);
        } else if (Files.notExists(root)) {
            throw missing();
        }
        folder.adopt();
        mayCreate = false;
        Fingerprint found = new Fingerprint(folder.identity(), Disk.device(root));
        if (!mounts.mountOf(root).equals(expected)) {
            throw new IOException(root + " was mounted or unmounted while it was being checked");
        }
        return found;
    }

    private void requireExpectedMount(Observation seen) throws FolderUnavailableException {
        Mount mount = seen.mount();
        Optional<OutletFolderDao.Sighting> last =
                records.lastSighting(folder.root().toString());
        if (last.isPresent()) {
            Mount before =
                    new Mount(Path.of(last.get().mountPoint()), last.get().fileSystem());
            if (mount.equals(before)) {
                return;
            }
            // A folder keeps its identity when it is moved. A copy that was left under the mount point has it too.
            boolean hasMoved = seen.identity().equals(Optional.of(last.get().identity())) && !before.isBelow(mount);
            if (!hasMoved && !mount.isBelow(before)) {
                throw notMounted("it was on " + before + ", and is now on " + mount);
            }
        }
        if (seen.missingMount().isPresent()) {
            throw notMounted(
                    mounts.configured() + " lists " + seen.missingMount().get() + ", where nothing is mounted");
        }
        if (last.isEmpty() && seen.emptyFolder().isPresent() && records.hasDeliveredUnrecorded(outlet)) {
            throw notMounted(
                    "the outlet has delivered before, but " + seen.emptyFolder().get() + " is empty");
        }
    }

    private void requireSameOnOtherNodes() throws FolderUnavailableException {
        Optional<String> other =
                records.nodeWithAnotherFolder(outlet, folder.root().toString());
        if (other.isPresent()) {
            throw new FolderUnavailableException("The folder " + folder.root() + " is not the one that node "
                    + other.get() + " delivers to. Mount the same folder on every node.");
        }
    }

    private Optional<Fingerprint> fingerprint() throws IOException {
        try {
            return Optional.of(new Fingerprint(folder.identity(), Disk.device(folder.root())));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    private Path acceptance() {
        return folder.work().resolve(ACCEPT);
    }

    private FolderUnavailableException missing() {
        return new FolderUnavailableException(
                "The folder " + folder.root() + " is missing. Mount it, or create it again.");
    }

    private FolderUnavailableException notMounted(String evidence) {
        String marker = acceptance().toString().replace("'", "'\\''");
        return new FolderUnavailableException("The folder " + folder.root() + " does not seem to be mounted: "
                + evidence + ". Mount it. If this is the right folder, accept it with: mkdir -p '" + marker + "'");
    }
}
