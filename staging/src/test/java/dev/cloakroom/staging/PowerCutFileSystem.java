package dev.cloakroom.staging;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.staging.folder.TransactionalFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import org.apache.commons.io.FileUtils;
import org.apache.lucene.tests.mockfile.FilterFileChannel;
import org.apache.lucene.tests.mockfile.FilterFileSystemProvider;

/**
 * A file system, backed by a real folder, that can fail any call and can simulate a power cut. After a power cut, each
 * file has the bytes of its last sync, and each folder has the entries of its last sync. A rename between folders is
 * undone unless both were synced.
 */
final class PowerCutFileSystem extends FilterFileSystemProvider {
    /** The call sites in the product that have synced anything, as {@code File.java:line}. */
    final Set<String> syncs = new TreeSet<>();

    /** A call site whose syncs are ignored. */
    String ignoredSync = "";

    private final Path real;
    private final List<Rename> renames = new ArrayList<>();
    private Node top = new Node(true);
    private BiPredicate<Integer, Boolean> fails = (call, changes) -> false;
    private int calls;

    private static final class Node {
        final boolean isFolder;
        final Map<String, Node> entries = new HashMap<>();
        Map<String, Node> syncedEntries = new HashMap<>();
        byte[] syncedBytes = {};

        Node(boolean isFolder) {
            this.isFolder = isFolder;
        }
    }

    private record Rename(Set<Node> unsynced, Runnable undo) {}

    PowerCutFileSystem(Path real) {
        super("forgetful://", real.getFileSystem());
        this.real = real;
    }

    Path root() {
        return wrapPath(real);
    }

    /**
     * Resets the call count, and sets the rule that selects the calls to fail. The rule gets each call's number, and
     * whether the call changes anything.
     */
    void failWhen(BiPredicate<Integer, Boolean> rule) {
        fails = rule;
        calls = 0;
    }

    /**
     * Simulates a power cut. With {@code entriesSurvive}, all folder entries are kept, even those that were not synced.
     */
    void losePower(boolean entriesSurvive) throws IOException {
        failWhen((call, changes) -> false);
        renames.stream()
                .filter(rename -> !entriesSurvive && !rename.unsynced().isEmpty())
                .forEach(rename -> rename.undo().run());
        renames.clear();
        FileUtils.cleanDirectory(real.toFile());
        restore(top, real, entriesSurvive);
    }

    void format() throws IOException {
        top = new Node(true);
        losePower(false);
    }

    @Override
    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        boolean creates =
                options.contains(StandardOpenOption.CREATE) || options.contains(StandardOpenOption.CREATE_NEW);
        call(creates);
        FileChannel channel = super.newFileChannel(path, options, attributes);
        Node node = creates ? parent(path).entries.computeIfAbsent(name(path), absent -> new Node(false)) : find(path);
        return new FilterFileChannel(channel) {
            @Override
            public int write(ByteBuffer bytes) throws IOException {
                call(true);
                return super.write(bytes);
            }

            @Override
            public int read(ByteBuffer bytes) throws IOException {
                call(false);
                return super.read(bytes);
            }

            @Override
            public void force(boolean metadata) throws IOException {
                call(true);
                sync(node, toDelegate(path));
            }
        };
    }

    @Override
    public SeekableByteChannel newByteChannel(
            Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        return newFileChannel(path, options, attributes);
    }

    @Override
    public OutputStream newOutputStream(Path path, OpenOption... options) throws IOException {
        Set<OpenOption> all = new HashSet<>(
                options.length > 0
                        ? List.of(options)
                        : List.of(StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING));
        all.add(StandardOpenOption.WRITE);
        return Channels.newOutputStream(newFileChannel(path, all));
    }

    @Override
    public void createDirectory(Path path, FileAttribute<?>... attributes) throws IOException {
        call(true);
        super.createDirectory(path, attributes);
        parent(path).entries.put(name(path), new Node(true));
    }

    @Override
    public void createLink(Path link, Path existing) throws IOException {
        call(true);
        super.createLink(link, existing);
        parent(link).entries.put(name(link), find(existing));
    }

    @Override
    public void delete(Path path) throws IOException {
        call(true);
        super.delete(path);
        parent(path).entries.remove(name(path));
    }

    @Override
    public boolean deleteIfExists(Path path) throws IOException {
        try {
            delete(path);
            return true;
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    @Override
    public void move(Path source, Path target, CopyOption... options) throws IOException {
        call(true);
        super.move(source, target, options);
        Node from = parent(source);
        Node to = parent(target);
        Node wasAtSource = from.syncedEntries.get(name(source));
        Node wasAtTarget = to.syncedEntries.get(name(target));
        to.entries.put(name(target), from.entries.remove(name(source)));
        renames.add(new Rename(new HashSet<>(List.of(from, to)), () -> {
            from.syncedEntries.compute(name(source), (key, now) -> wasAtSource);
            to.syncedEntries.compute(name(target), (key, now) -> wasAtTarget);
        }));
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options)
            throws IOException {
        call(false);
        return super.readAttributes(path, type, options);
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String attributes, LinkOption... options) throws IOException {
        call(false);
        return super.readAttributes(path, attributes, options);
    }

    @Override
    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        call(false);
        super.checkAccess(path, modes);
    }

    private void call(boolean changes) throws IOException {
        if (fails.test(calls++, changes)) {
            throw new IOException("Input/output error");
        }
    }

    private void sync(Node node, Path path) throws IOException {
        String callSite = StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> isWatched(frame.getClassName()))
                        .filter(frame -> !(frame.getClassName().equals(DurableFiles.class.getName())
                                && frame.getMethodName().equals("sync")))
                        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                        .findFirst()
                        .orElseThrow());
        syncs.add(callSite);
        if (callSite.equals(ignoredSync)) {
            return;
        }
        if (node.isFolder) {
            node.syncedEntries = new HashMap<>(node.entries);
            renames.forEach(rename -> rename.unsynced().remove(node));
        } else {
            node.syncedBytes = Files.readAllBytes(path);
        }
    }

    /** Whether the class is one whose syncs {@link WhenThePowerFailsTest} finds in the source. */
    private static boolean isWatched(String className) {
        return className.startsWith(TransactionalFolder.class.getPackageName() + ".")
                || className.equals(DurableFiles.class.getName());
    }

    private static void restore(Node folder, Path path, boolean entriesSurvive) throws IOException {
        folder.syncedEntries = new HashMap<>(entriesSurvive ? folder.entries : folder.syncedEntries);
        folder.entries.clear();
        folder.entries.putAll(folder.syncedEntries);
        for (Map.Entry<String, Node> entry : folder.entries.entrySet()) {
            Path child = path.resolve(entry.getKey());
            if (entry.getValue().isFolder) {
                restore(entry.getValue(), Files.createDirectory(child), entriesSurvive);
            } else {
                // The files are old after a reboot, because a reboot takes time.
                Files.setLastModifiedTime(Files.write(child, entry.getValue().syncedBytes), FileTime.fromMillis(0));
            }
        }
    }

    private Node find(Path path) {
        return toDelegate(path).equals(real) ? top : parent(path).entries.get(name(path));
    }

    private Node parent(Path path) {
        return find(path.getParent());
    }

    private static String name(Path path) {
        return path.getFileName().toString();
    }
}
