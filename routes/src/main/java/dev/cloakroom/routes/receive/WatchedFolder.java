package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.receive.Sightings.Look;
import dev.cloakroom.sql.Ids;
import dev.cloakroom.sql.Terms;
import dev.cloakroom.staging.folder.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.commons.io.input.ProxyInputStream;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes each file that is dropped in a folder exactly once.
 *
 * <p>A file is first moved into a folder of its own below {@code .cloakroom}, whose name is the upload's key, and is
 * removed only after the commit. So a new file of the same name is safe, and after a crash the key tells whether the
 * commit took place. One thread uses it.
 */
public final class WatchedFolder {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedFolder.class);
    /** The start of its keys. They stay for as long as their files do, however short the history. */
    public static final String KEYS = "watch\n";

    private static final String TAKEN = ".taken";

    private final Watch watch;

    private final Receiver receiver;
    private final Sightings sightings;
    private final Path work;

    public WatchedFolder(Watch watch, Receiver receiver) {
        this.watch = watch;

        this.receiver = receiver;
        this.sightings = new Sightings(watch.settle());
        this.work = watch.path().resolve(".cloakroom");
    }

    public Watch watch() {
        return watch;
    }

    /** One round. A file that fails holds up no other, and is tried again when it has settled anew. */
    public void poll() throws IOException {
        sightings.forgetMissing();
        for (Path holder : Files.isDirectory(work) ? Disk.list(work, "*" + TAKEN) : List.<Path>of()) {
            List<Path> files = Disk.list(holder, "*");
            if (files.isEmpty()) {
                remove(holder);
            } else {
                attempt(files.get(0), this::receive);
            }
        }
        for (Path file : settledFiles()) {
            attempt(file, this::take);
        }
    }

    /** The oldest first. */
    private List<Path> settledFiles() throws IOException {
        Map<Path, FileTime> settled = new HashMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(watch.path(), watch::wants)) {
            for (Path file : files) {
                sightings.settled(file).ifPresent(look -> settled.put(file, look.modified()));
            }
        }
        return settled.entrySet().stream()
                .sorted(Map.Entry.<Path, FileTime>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void attempt(Path file, IOBiConsumer<Path, Look> step) {
        try {
            Optional<Look> look = sightings.settled(file);
            if (look.isPresent()) {
                step.accept(file, look.get());
            }
        } catch (IOException | ProblemException | JdbiException e) {
            sightings.forget(file);
            LOG.warn("{} is not taken yet: {}", Json.write(file.toString()), Faults.describe(e));
        }
    }

    private void take(Path file, Look look) throws IOException {
        Disk.createFolder(work);
        Path taken = moveInto(newHolder(), file);
        sightings.moved(file, taken);
        attempt(taken, this::receive);
    }

    private void receive(Path file, Look look) throws IOException {
        Path holder = requireNonNull(file.getParent());
        try (InputStream bytes = unchanged(file, look)) {
            receiver.receive(
                    watch.inbox(),
                    Terms.plain(KEYS + holder.getFileName(), look.size()),
                    Consignment.of(new Upload(watch.inbox().envelope(name(file), null, null, Map.of()), bytes)));
        } catch (AccessDeniedException e) {
            setAside(file, "The node's user may not read the file.");
            return;
        } catch (ProblemException e) {
            if (e.is(ErrorCode.KEY_REUSED)) {
                // Its writer went on after the commit, so it is a new file now.
                moveInto(newHolder(), file);
            } else if (e.problem().status() < 500 && !e.is(ErrorCode.KEY_IN_USE) && looksAs(file, look)) {
                setAside(file, e.problem().code() + ": " + e.problem().detail());
            } else {
                throw e;
            }
            return;
        }
        if (looksAs(file, look)) {
            Files.delete(file);
            remove(holder);
        }
    }

    /** The key goes only once no power cut can bring the file back. */
    private void remove(Path emptyHolder) throws IOException {
        Disk.sync(emptyHolder);
        receiver.forget(watch.inbox(), KEYS + emptyHolder.getFileName());
        Files.delete(emptyHolder);
    }

    private void setAside(Path file, String reason) throws IOException {
        Path refused = watch.path().resolve("refused");
        String id = Ids.next().toString();
        Disk.createFolder(refused);
        Disk.sync(Files.writeString(refused.resolve(id + ".txt"), reason + "\n"));
        LOG.warn(
                "{} is set aside. {}",
                Json.write(moveInto(refused.resolve(id), file).toString()),
                reason);
    }

    private Path newHolder() {
        return work.resolve(Ids.next() + TAKEN);
    }

    private static Path moveInto(Path folder, Path file) throws IOException {
        Disk.createFolder(folder);
        Path moved = Files.move(file, folder.resolve(file.getFileName()), StandardCopyOption.ATOMIC_MOVE);
        Disk.sync(folder);
        Disk.sync(requireNonNull(file.getParent()));
        return moved;
    }

    private static String name(Path file) {
        String name = file.getFileName().toString();
        if (!file.resolveSibling(name).equals(file)) {
            throw new ProblemException(ErrorCode.INVALID_NAME, "The name's bytes are not UTF-8. Rename the file.");
        }
        return Names.accept(name);
    }

    /** The file's bytes, whose end is an error if a writer that still has it open has changed it. */
    private static InputStream unchanged(Path file, Look look) throws IOException {
        return new ProxyInputStream(Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
            @Override
            protected void afterRead(int count) throws IOException {
                if (count < 0 && !looksAs(file, look)) {
                    throw new IOException("It was changed while it was being read");
                }
            }
        };
    }

    private static boolean looksAs(Path file, Look look) throws IOException {
        return Look.at(file).equals(Optional.of(look));
    }
}
