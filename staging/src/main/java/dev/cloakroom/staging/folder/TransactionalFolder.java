package dev.cloakroom.staging.folder;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.store.AtomicFolder;
import dev.cloakroom.xa.NodeInstanceId;
import dev.cloakroom.xa.Recovery;
import dev.cloakroom.xa.TimeLimiter;
import dev.cloakroom.xa.XaCoordinator;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.IOFunction;

/**
 * A folder in which files appear complete, and only if a transaction commits.
 *
 * <p>A file is written and synced in the subfolder {@code .cloakroom}. A {@link RenameIntent} in the same subfolder then
 * reserves its final name. Prepare syncs a branch's intents, and commit performs one rename for each.
 *
 * <p>{@code .cloakroom/id} holds a random identity, which is part of the resource's name in the transaction log. The
 * empty folder that remains when a mount is lost has no identity, or a different one. Recovery therefore never
 * concludes from it that a branch has finished.
 */
public final class TransactionalFolder implements AtomicFolder, AutoCloseable {
    static final String SCRATCH_SUFFIX = ".part";

    private static final int SETGID = 0b10_000_000_000;

    /**
     * The names of the scratch files that this process is working on, in any folder. The names are unique. The set is
     * static because several paths, and so several instances, can lead to one folder.
     */
    private static final Set<String> IN_USE = ConcurrentHashMap.newKeySet();

    private final Path root;
    private final Path workFolder;
    private final XaCoordinator coordinator;
    private final String scratchPrefix;
    private final RenameIntentLog intents;
    private final Recovery.Registration registration;

    /** Registers the folder for recovery. It does not access the disk yet. */
    public TransactionalFolder(Path root, XaCoordinator coordinator) {
        this.root = root;
        this.workFolder = root.resolve(RelativePath.WORK_FOLDER);
        this.coordinator = coordinator;
        this.scratchPrefix = coordinator.nodeInstanceId().id() + ".";
        this.intents = new RenameIntentLog(workFolder);
        this.registration = coordinator.recovery().register("the folder " + root, () -> {
            FolderXaResource resource = new FolderXaResource(this, identity());
            return new Recovery.ResourceConnection(resource.name(), resource, () -> {});
        });
    }

    @Override
    public Path root() {
        return root;
    }

    @Override
    public Path workFolder() {
        return workFolder;
    }

    @Override
    public String identity() throws IOException {
        return Files.readString(workFolder.resolve("id")).strip();
    }

    @Override
    public void create() throws IOException {
        DurableFiles.createFolders(root);
        ensureIdentity();
    }

    /**
     * Gives the folder an identity if it has none.
     *
     * @throws NoSuchFileException if the folder itself is missing
     */
    public void ensureIdentity() throws IOException {
        Path id = workFolder.resolve("id");
        if (Files.exists(id)) {
            return;
        }
        DurableFiles.createFolder(workFolder);
        String name = claimScratchName();
        try {
            Path fresh = Files.writeString(workFolder.resolve(name), UUID.randomUUID() + "\n");
            DurableFiles.sync(fresh);
            DurableFiles.renameIfAbsent(fresh, id);
            DurableFiles.sync(workFolder);
        } finally {
            IN_USE.remove(name);
        }
    }

    /** The name must be directly in the folder, and no other file may ever have it, because it is not reserved. */
    @Override
    public void renameOnCommit(Path workFile, RelativePath name) throws IOException {
        newRename(workFile).toUniqueName(name);
    }

    /** Recovery stops scanning the folder once it has nothing left to settle. */
    @Override
    public void close() {
        registration.retire();
    }

    /** Whether a file or folder with this name exists now. */
    public boolean contains(RelativePath target) throws IOException {
        return DurableFiles.attributes(target.resolveIn(root)).isPresent();
    }

    /** Starts a work file in the thread's transaction. {@link #deleteAbandonedFiles} deletes it if a crash abandons it. */
    public WorkFile newFile() throws IOException {
        return workFile(path -> FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
    }

    /**
     * Like {@link #newFile}, but creates a hard link to an existing file, so that no bytes are copied. Returns empty if
     * a link is unsuitable or cannot be created.
     */
    public Optional<WorkFile> linkTo(Path existing) {
        try {
            // In a setgid folder a new file gets the folder's group, but a link would not.
            if (((int) Files.getAttribute(workFolder, "unix:mode") & SETGID) != 0 || !isLinkable(existing)) {
                return Optional.empty();
            }
            return Optional.of(workFile(path -> {
                Files.setLastModifiedTime(Files.createLink(path, existing), FileTime.from(Instant.now()));
                return FileChannel.open(path);
            }));
        } catch (IOException | UnsupportedOperationException e) {
            return Optional.empty();
        }
    }

    /** Has a time limit, because the file may be on another mount. If that hangs, it must not block this folder. */
    private boolean isLinkable(Path existing) throws IOException {
        Object device = DurableFiles.device(workFolder);
        return new TimeLimiter(existing.toString(), TimeLimiter.DEFAULT_LIMIT)
                .call(() -> Files.isRegularFile(existing, LinkOption.NOFOLLOW_LINKS)
                        && DurableFiles.device(existing).equals(device));
    }

    private WorkFile workFile(IOFunction<Path, FileChannel> opener) throws IOException {
        String name = claimScratchName();
        Path path = workFolder.resolve(name);
        try {
            return new WorkFile(newRename(path), path, new SyncedFile(opener.apply(path)), () -> IN_USE.remove(name));
        } catch (IOException | RuntimeException e) {
            IN_USE.remove(name);
            throw e;
        }
    }

    /**
     * Deletes the work files that this node instance, or one that has ended, has abandoned. Files that belong to a
     * transaction are left to recovery.
     */
    public void deleteAbandonedFiles() throws IOException {
        List<Path> abandoned = new ArrayList<>();
        Map<NodeInstanceId, List<Path>> files = DurableFiles.list(workFolder, "*" + SCRATCH_SUFFIX).stream()
                .collect(Collectors.groupingBy(
                        file -> new NodeInstanceId(file.getFileName().toString().replaceFirst("\\..*", ""))));
        for (Map.Entry<NodeInstanceId, List<Path>> owner : files.entrySet()) {
            if (owner.getKey().equals(coordinator.nodeInstanceId()) || hasEnded(owner.getKey())) {
                abandoned.addAll(owner.getValue());
            }
        }
        abandoned.removeIf(file -> IN_USE.contains(file.getFileName().toString()));
        intents.deleteTruncated();
        intents.list().forEach(intent -> abandoned.remove(workFolder.resolve(intent.workFile())));
        for (Path file : abandoned) {
            if (Files.isDirectory(file)) {
                PathUtils.deleteDirectory(file);
            }
            Files.deleteIfExists(file);
        }
    }

    /** Fails if the file system rejects this file name. For example, Windows file systems reject a colon. */
    void checkFileName(Path name) throws IOException {
        String scratchName = claimScratchName();
        try {
            Path scratch = Files.createDirectory(workFolder.resolve(scratchName));
            try {
                Files.delete(Files.createFile(scratch.resolve(name)));
            } finally {
                Files.delete(scratch);
            }
        } finally {
            IN_USE.remove(scratchName);
        }
    }

    private XaRename newRename(Path workFile) throws IOException {
        String identity = identity();
        return new XaRename(
                this,
                coordinator.transactionLocal(
                        List.of(this, identity), FolderXaResource.class, () -> new FolderXaResource(this, identity)),
                workFile);
    }

    RenameIntentLog intents() {
        return intents;
    }

    XaCoordinator coordinator() {
        return coordinator;
    }

    private boolean hasEnded(NodeInstanceId nodeInstanceId) throws IOException {
        try {
            return coordinator.hasEnded(nodeInstanceId);
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Returns a new name. {@link #deleteAbandonedFiles} skips a file of this name until the name is removed from {@link #IN_USE}. */
    private String claimScratchName() {
        String name = scratchPrefix + UUID.randomUUID() + SCRATCH_SUFFIX;
        IN_USE.add(name);
        return name;
    }
}
