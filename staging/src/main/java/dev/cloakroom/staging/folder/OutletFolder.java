package dev.cloakroom.staging.folder;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.outlet.DestinationFolder;
import dev.cloakroom.spi.outlet.FolderUnavailableException;
import dev.cloakroom.spi.outlet.PendingFile;
import dev.cloakroom.sql.delivery.OutletFolderDao;
import dev.cloakroom.staging.QuotaManager;
import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/**
 * An outlet's folder, with checks that it is the right one. It must not be the empty mount point of an unmounted share,
 * and it must be the same folder on every node.
 *
 * <p>The catalog records the folder's identity and file system. A folder that was emptied or recreated has lost its
 * identity, but is on the same file system. An empty mount point is on a different one.
 */
public final class OutletFolder implements DestinationFolder, AutoCloseable {
    /** An operator creates an entry of this name in the work folder to confirm that the folder is the right one. */
    private static final String ACCEPT = "accept";

    private final String outlet;
    private final TransactionalFolder folder;
    private final OutletFolderDao dao;
    private final MountTable mounts;
    private final QuotaManager quotaManager;
    private final TimeLimiter limiter;
    private volatile @Nullable Fingerprint verified;

    /** The folder is created at most once, so that a folder that disappears is reported and not replaced. */
    private volatile boolean mayCreate = true;

    private record Fingerprint(String identity, Object device) {}

    /**
     * The current state of the folder's path.
     *
     * @param missingMount a mount point at or above the folder, where the configured file system is not mounted
     * @param emptyFolder the folder, or its closest existing ancestor, if that is empty
     */
    private record Observation(
            boolean isAccepted,
            Optional<String> identity,
            Mount mount,
            Optional<Path> missingMount,
            Optional<Path> emptyFolder) {}

    /** Takes ownership of the transactional folder. It does not access the disk yet. */
    public OutletFolder(
            String outlet,
            TransactionalFolder folder,
            OutletFolderDao dao,
            MountTable mounts,
            QuotaManager quotaManager) {
        this.outlet = outlet;
        this.folder = folder;
        this.dao = dao;
        this.mounts = mounts;
        this.quotaManager = quotaManager;
        this.limiter = new TimeLimiter("The folder " + folder.root(), TimeLimiter.DEFAULT_LIMIT);
    }

    @Override
    public Path root() {
        return folder.root();
    }

    @Override
    public String identity() throws IOException {
        return folder.identity();
    }

    @Override
    public boolean contains(RelativePath name) throws IOException {
        return folder.contains(name);
    }

    @Override
    public PendingFile newFile(long size) throws IOException {
        WorkFile file = folder.newFile();
        try {
            file.reserveSpace(quotaManager, folder.root(), size);
            return file;
        } catch (IOException | RuntimeException | Error e) {
            file.discard();
            throw e;
        }
    }

    @Override
    public Optional<PendingFile> linkTo(Path existing) {
        return folder.linkTo(existing).map(PendingFile.class::cast);
    }

    /** The check has a time limit, and queries the catalog only if the folder has changed. */
    @Override
    public void verify() throws IOException {
        if (limiter.call(this::fingerprint)
                .filter(found -> found.equals(verified))
                .isEmpty()) {
            inspect();
        }
    }

    @Override
    public void requireWritable() throws IOException {
        folder.checkFileName(Path.of("test"));
        if (!Files.isWritable(folder.root())) {
            throw new AccessDeniedException(folder.root().toString());
        }
    }

    @Override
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
     * Runs every check, even if the folder is marked as unresponsive, and then deletes abandoned work files. Must be
     * called regularly.
     */
    public void checkAndCleanUp() throws IOException {
        inspect();
        limiter.run(folder::deleteAbandonedFiles);
    }

    @Override
    public void close() {
        folder.close();
    }

    /** Several threads may run this at once. The time limit covers only the folder, and not the catalog queries. */
    private void inspect() throws IOException {
        try {
            Observation seen = limiter.probe(this::observe);
            if (!seen.isAccepted()) {
                requireExpectedMount(seen);
            }
            Mount mount = seen.mount();
            Fingerprint found = limiter.call(() -> initialize(mount));
            dao.record(
                    outlet,
                    folder.root().toString(),
                    new OutletFolderDao.AcceptedFolder(
                            found.identity(), mount.point().toString(), mount.type()));
            if (seen.isAccepted()) {
                limiter.run(() -> Files.deleteIfExists(acceptMarker()));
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
            // The path is a symbolic link to a missing folder.
            throw missing();
        }
        return new Observation(
                Files.exists(acceptMarker()),
                identity,
                mounts.mountOf(root),
                mounts.missingMountOf(root),
                identity.isEmpty() && Files.isReadable(existing) && PathUtils.isEmptyDirectory(existing)
                        ? Optional.of(existing)
                        : Optional.empty());
    }

    private Fingerprint initialize(Mount expected) throws IOException {
        Path root = folder.root();
        if (mayCreate) {
            DurableFiles.createFolders(root);
        } else if (Files.notExists(root)) {
            throw missing();
        }
        folder.ensureIdentity();
        mayCreate = false;
        Fingerprint found = new Fingerprint(folder.identity(), DurableFiles.device(root));
        if (!mounts.mountOf(root).equals(expected)) {
            throw new IOException(root + " was mounted or unmounted while it was being checked");
        }
        return found;
    }

    private void requireExpectedMount(Observation seen) throws FolderUnavailableException {
        Mount mount = seen.mount();
        Optional<OutletFolderDao.AcceptedFolder> last =
                dao.lastAccepted(folder.root().toString());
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
        if (last.isEmpty() && seen.emptyFolder().isPresent() && dao.hasDeliveredUnrecorded(outlet)) {
            throw notMounted(
                    "the outlet has delivered before, but " + seen.emptyFolder().get() + " is empty");
        }
    }

    private void requireSameOnOtherNodes() throws FolderUnavailableException {
        Optional<String> other = dao.nodeWithAnotherFolder(outlet, folder.root().toString());
        if (other.isPresent()) {
            throw new FolderUnavailableException("The folder " + folder.root() + " is not the one that node "
                    + other.get() + " delivers to. Mount the same folder on every node.");
        }
    }

    private Optional<Fingerprint> fingerprint() throws IOException {
        try {
            return Optional.of(new Fingerprint(folder.identity(), DurableFiles.device(folder.root())));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    private Path acceptMarker() {
        return folder.workFolder().resolve(ACCEPT);
    }

    private FolderUnavailableException missing() {
        return new FolderUnavailableException(
                "The folder " + folder.root() + " is missing. Mount it, or create it again.");
    }

    private FolderUnavailableException notMounted(String evidence) {
        String marker = acceptMarker().toString().replace("'", "'\\''");
        return new FolderUnavailableException("The folder " + folder.root() + " does not seem to be mounted: "
                + evidence + ". Mount it. If this is the right folder, accept it with: mkdir -p '" + marker + "'");
    }
}
