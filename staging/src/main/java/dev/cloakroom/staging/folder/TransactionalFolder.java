package dev.cloakroom.staging.folder;

import dev.cloakroom.xa.Coordinator;
import dev.cloakroom.xa.Life;
import dev.cloakroom.xa.Recovery;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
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
 * A folder in which files appear whole, and only if a transaction commits.
 *
 * <p>A file is written and synced in the subfolder {@code .cloakroom}. An {@link Intent} beside it then reserves its
 * final name. Prepare syncs a branch's intents, and commit is one rename each.
 *
 * <p>{@code .cloakroom/id} holds a random identity, which is part of the resource's name in the transaction log. The
 * empty folder that a lost mount leaves has none, or another, so recovery never takes it for finished work.
 */
public final class TransactionalFolder {
    static final String WORK = ".cloakroom";
    static final String SCRATCH = ".part";

    private static final int SET_GROUP = 0b10_000_000_000;

    private final Path root;
    private final Path work;
    private final Coordinator coordinator;
    private final String scratchPrefix;
    private final Intents intents;
    private final Set<Path> inUse = ConcurrentHashMap.newKeySet();
    private boolean wasMountPoint;

    /** Registers the folder for recovery. A process makes one of these for a folder, however many use it. */
    public TransactionalFolder(Path root, Coordinator coordinator) {
        this.root = root;
        this.work = root.resolve(WORK);
        this.coordinator = coordinator;
        this.scratchPrefix = coordinator.life().id() + ".";
        this.intents = new Intents(work);
        coordinator.recovery().register("the folder " + root, () -> {
            FolderResource resource = new FolderResource(this, identity());
            return new Recovery.Link(resource.name(), resource, () -> {});
        });
    }

    public Path root() {
        return root;
    }

    /**
     * The folder's identity.
     *
     * @throws NoSuchFileException if the folder is gone, or has not been adopted
     */
    public String identity() throws IOException {
        return Files.readString(work.resolve("id")).strip();
    }

    /** Creates the folder if it is missing, and adopts it. */
    public void create() throws IOException {
        Disk.createFolders(root);
        adopt();
    }

    /**
     * Gives the folder its identity if it has none.
     *
     * @throws NoSuchFileException if the folder itself is gone, or is the bare mount point of what it used to be
     */
    public synchronized void adopt() throws IOException {
        boolean isMountPoint = Disk.isMountPoint(root);
        if (wasMountPoint && !isMountPoint) {
            throw new NoSuchFileException(root.toString());
        }
        wasMountPoint = isMountPoint;
        Path id = work.resolve("id");
        if (Files.exists(id)) {
            return;
        }
        Disk.createFolder(work);
        Path fresh = work.resolve(scratchPrefix + "id" + SCRATCH);
        Files.writeString(fresh, UUID.randomUUID() + "\n");
        Disk.sync(fresh);
        try {
            Files.move(fresh, id);
        } catch (FileAlreadyExistsException e) {
            // Another node has just adopted it.
            Files.delete(fresh);
        }
        Disk.sync(work);
    }

    /** Whether anything has the name now. */
    public boolean contains(Target target) throws IOException {
        return Disk.attributes(target.in(root)).isPresent();
    }

    /** Starts a file, in the thread's transaction. {@link #sweep} deletes it if a crash abandons it. */
    public WorkFile newFile() throws IOException {
        return workFile(path -> FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
    }

    /** As that, with the bytes of another file and no copy. Empty if a link would not do, or cannot be made. */
    public Optional<WorkFile> linkTo(Path existing) {
        try {
            // A new file would get the folder's group.
            if (((int) Files.getAttribute(work, "unix:mode") & SET_GROUP) != 0
                    || !Files.isRegularFile(existing, LinkOption.NOFOLLOW_LINKS)) {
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

    private WorkFile workFile(IOFunction<Path, FileChannel> maker) throws IOException {
        Path path = work.resolve(scratchName());
        inUse.add(path);
        try {
            return new WorkFile(placement(path), path, new SyncedFile(maker.apply(path)), () -> inUse.remove(path));
        } catch (IOException e) {
            inUse.remove(path);
            throw e;
        }
    }

    /** Deletes what this process, or one that is over, has abandoned. Files that belong to a transaction are left to recovery. */
    public synchronized void sweep() throws IOException {
        List<Path> abandoned = new ArrayList<>();
        Map<Life, List<Path>> files = Disk.list(work, "*" + SCRATCH).stream()
                .collect(Collectors.groupingBy(
                        file -> new Life(file.getFileName().toString().replaceFirst("\\..*", ""))));
        for (Map.Entry<Life, List<Path>> owner : files.entrySet()) {
            if (owner.getKey().equals(coordinator.life()) || isOver(owner.getKey())) {
                abandoned.addAll(owner.getValue());
            }
        }
        abandoned.removeIf(inUse::contains);
        intents.removeTorn();
        intents.list().forEach(intent -> abandoned.remove(work.resolve(intent.workFile())));
        for (Path file : abandoned) {
            if (Files.isDirectory(file)) {
                PathUtils.deleteDirectory(file);
            }
            Files.deleteIfExists(file);
        }
    }

    /** Fails if the file system takes no file of this name, as those made for Windows take none with a colon. */
    synchronized void tryName(Path name) throws IOException {
        Path scratch = Files.createDirectory(work.resolve(scratchName()));
        try {
            Files.delete(Files.createFile(scratch.resolve(name)));
        } finally {
            Files.delete(scratch);
        }
    }

    Placement placement(Path workFile) throws IOException {
        String identity = identity();
        return new Placement(
                this,
                coordinator.local(
                        List.of(this, identity), FolderResource.class, () -> new FolderResource(this, identity)),
                workFile);
    }

    Path work() {
        return work;
    }

    Intents intents() {
        return intents;
    }

    Coordinator coordinator() {
        return coordinator;
    }

    private boolean isOver(Life life) throws IOException {
        try {
            return coordinator.isOver(life);
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private String scratchName() {
        return scratchPrefix + UUID.randomUUID() + SCRATCH;
    }
}
