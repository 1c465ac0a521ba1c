package dev.cloakroom.staging.folder;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * A file on its way into a {@link TransactionalFolder}. One thread writes it, syncs it, and then places it. All that
 * the file system can refuse is tried in those steps, so that a refusal never comes after prepare.
 */
public final class WorkFile implements Closeable {
    /** A reservation lasts for one commit, so it is worth waiting for. */
    private static final Duration RESERVATION_WAIT = Duration.ofSeconds(3);

    private final TransactionalFolder folder;
    private final FolderResource resource;
    private final Path path;
    private final Runnable onClose;
    private final FileChannel channel;

    WorkFile(TransactionalFolder folder, FolderResource resource, Path path, Runnable onClose) throws IOException {
        this.folder = folder;
        this.resource = resource;
        this.path = path;
        this.onClose = onClose;
        this.channel = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }

    public OutputStream output() {
        return Channels.newOutputStream(channel);
    }

    /** Ends the writing, with the bytes on stable storage. */
    public void sync() throws IOException {
        try (channel) {
            channel.force(true);
        }
    }

    /**
     * Has the thread's transaction give the file a name that is free.
     *
     * @param fallback a name beside it that nobody else would choose, in case a stranger takes it before the commit
     * @return false if the name is taken
     */
    public boolean placeIfFree(Target target, Target fallback) throws IOException {
        if (reserve(target, fallback) && !folder.contains(target)) {
            return true;
        }
        resource.withdraw();
        return false;
    }

    /**
     * Has the thread's transaction give the file a name, replacing any file that has it.
     *
     * @return false if a folder has the name, or another transaction keeps it reserved
     */
    public boolean placeOver(Target target) throws IOException {
        if (reserve(target, target)) {
            Path destination = target.in(folder.root());
            Optional<BasicFileAttributes> existing = Disk.attributes(destination);
            if (existing.filter(BasicFileAttributes::isRegularFile).isPresent()) {
                Rehearsal.ofReplacing(path, destination);
            }
            if (existing.filter(BasicFileAttributes::isDirectory).isEmpty()) {
                return true;
            }
        }
        resource.withdraw();
        return false;
    }

    /** Deletes the file, and leaves the transaction free to commit without it. */
    public void discard() throws IOException {
        try (channel) {
            resource.withdraw();
            Files.deleteIfExists(path);
        } finally {
            onClose.run();
        }
    }

    /** Leaves a placed file to its transaction, and any other to whoever sweeps. */
    @Override
    public void close() throws IOException {
        onClose.run();
        channel.close();
    }

    private boolean reserve(Target target, Target fallback) throws IOException {
        if (channel.isOpen()) {
            throw new IllegalStateException("A file is synced before it is placed");
        }
        Rehearsal.ofRename(folder, path, target);
        long deadline = System.nanoTime() + RESERVATION_WAIT.toNanos();
        while (!resource.reserve(path.getFileName().toString(), target, fallback)) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
        }
        return true;
    }
}
