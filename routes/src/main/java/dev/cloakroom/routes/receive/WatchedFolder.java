package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.Services;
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
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.commons.io.input.ProxyInputStream;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes each file that is dropped in a folder exactly once.
 *
 * <p>A file is first moved into a folder of its own below {@code .cloakroom}, whose name is the upload's key. After the
 * commit that folder goes to {@link KeptOriginals}. So a new file of the same name is safe, and after a crash the key
 * tells whether the commit took place. One thread calls {@link #poll}, and another {@link #inspect}.
 */
public final class WatchedFolder {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedFolder.class);
    /** The start of its keys. They stay for as long as their files do, however short the history. */
    public static final String KEYS = "watch\n";

    static final String WORK = ".cloakroom";
    static final String TAKEN = ".taken";
    static final String REFUSED = "refused";

    /** An inspection is followed by a pause that is this many times as long, since it looks at every kept file. */
    private static final int PAUSE_FACTOR = 10;

    private final SourceReceiver receiver;
    private final Sightings sightings = new Sightings();
    private final KeptOriginals originals;
    private final Path work;

    /** Why files that have settled are not taken yet. */
    private final Map<Path, String> waiting = new HashMap<>();

    private final SourceWarning waitingWarning;
    private final SourceWarning misplacedWarning;
    private final SourceWarning refusedWarning;
    private long nextInspection = System.nanoTime();

    public WatchedFolder(Path path, SourceReceiver receiver, Services services) {
        this.receiver = receiver;
        this.originals = new KeptOriginals(path, services.clock());
        this.work = path.resolve(WORK);
        this.waitingWarning = new SourceWarning(services.warnings(), "watch waiting " + path);
        this.misplacedWarning = new SourceWarning(services.warnings(), "watch misplaced " + path);
        this.refusedWarning = new SourceWarning(services.warnings(), "watch refused " + path);
    }

    /** One round. A file that fails holds up no other, and is tried again when it has settled anew. */
    public void poll(Watch watch) throws IOException {
        sightings.forgetMissing();
        OpenFiles open = new OpenFiles(watch.path());
        for (Path holder : Files.isDirectory(work) ? Disk.list(work, "*" + TAKEN) : List.<Path>of()) {
            List<Path> files = Disk.list(holder, "*");
            if (files.isEmpty()) {
                remove(watch, holder);
            } else {
                attempt(watch, files.get(0), open, (file, look) -> receive(watch, file, look));
            }
        }
        for (Path settled : watch.takesNewFiles() ? settledFiles(watch) : List.<Path>of()) {
            attempt(watch, settled, open, (file, look) -> take(watch, file, open));
        }
        waiting.keySet().removeIf(file -> !Files.exists(file, LinkOption.NOFOLLOW_LINKS));
        waiting.values().forEach(waitingWarning::add);
        waitingWarning.publish();
    }

    /** Checks the kept originals, and warns of files that will not be received. */
    public void inspect(Watch watch) throws IOException {
        long start = System.nanoTime();
        if (start - nextInspection < 0) {
            return;
        }
        originals.check(watch.keepOriginals());
        String inbox = "Inbox " + watch.inbox().name();
        if (watch.takesNewFiles()) {
            IgnoredFiles.firstMisplaced(watch)
                    .ifPresent(file -> misplacedWarning.add(inbox + " ignores " + Json.write(file.toString())
                            + ", because subfolders and links are not watched. Move the file into " + watch.path()
                            + ", or add the subfolder or link to exclude."));
        }
        misplacedWarning.publish();
        if (IgnoredFiles.hasRefused(watch)) {
            refusedWarning.add(inbox + " has set files aside in " + watch.path().resolve(REFUSED)
                    + ", each with its reason. Fix them and move them back, or delete them.");
        }
        refusedWarning.publish();
        long end = System.nanoTime();
        nextInspection = end + PAUSE_FACTOR * Math.min(end - start, TimeUnit.MINUTES.toNanos(1));
    }

    /** For a folder that is no longer watched. */
    public void clearWarnings() {
        List.of(waitingWarning, misplacedWarning, refusedWarning).forEach(SourceWarning::clear);
    }

    /** The oldest first. */
    private List<Path> settledFiles(Watch watch) throws IOException {
        Map<Path, FileTime> settled = new HashMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(watch.path(), watch::wants)) {
            for (Path file : files) {
                sightings.settled(file, watch.settle()).ifPresent(look -> settled.put(file, look.modified()));
            }
        }
        return settled.entrySet().stream()
                .sorted(Map.Entry.<Path, FileTime>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void attempt(Watch watch, Path file, OpenFiles open, IOBiConsumer<Path, Look> step) {
        try {
            Optional<Look> look = sightings.settled(file, watch.settle());
            if (look.isPresent() && open.isBeingWritten(file)) {
                postpone(file, "A process still has it open for writing");
            } else if (look.isPresent()) {
                step.accept(file, look.get());
            }
        } catch (IOException | ProblemException | JdbiException e) {
            LOG.warn("{}", postpone(file, Faults.describe(e)));
        }
    }

    private String postpone(Path file, String reason) {
        String sentence = Json.write(file.toString()) + " is not taken yet: " + reason + ".";
        sightings.forget(file);
        waiting.put(file, sentence);
        return sentence;
    }

    private void take(Watch watch, Path file, OpenFiles open) throws IOException {
        Disk.createFolder(work);
        Path taken = moveInto(newHolder(), file);
        sightings.moved(file, taken);
        attempt(watch, taken, open, (same, look) -> receive(watch, taken, look));
    }

    private void receive(Watch watch, Path file, Look look) throws IOException {
        Path holder = requireNonNull(file.getParent());
        String key = KEYS + holder.getFileName();
        try {
            try (InputStream bytes = unchanged(file, look)) {
                receiver.receive(
                        watch.inbox(),
                        key,
                        Terms.plain(key, look.size()),
                        new Upload(watch.inbox().envelope(name(file), null, null, Map.of()), bytes));
            } catch (ProblemException e) {
                if (e.is(ErrorCode.KEY_REUSED)) {
                    // Its writer went on after the commit, so it is a new file now.
                    moveInto(newHolder(), file);
                    return;
                }
                if (looksAs(file, look)) {
                    SourceReceiver.refuseIfPermanent(e);
                }
                throw e;
            }
        } catch (AccessDeniedException e) {
            setAside(watch, file, "The node's user may not read the file.");
            return;
        } catch (FileRefusedException e) {
            setAside(watch, file, e.reason());
            return;
        }
        originals.keepFolder(holder, look);
    }

    /** The key goes only once no power cut can bring the file back. */
    private void remove(Watch watch, Path emptyHolder) throws IOException {
        Disk.sync(emptyHolder);
        receiver.forget(watch.inbox(), KEYS + emptyHolder.getFileName());
        Files.delete(emptyHolder);
    }

    private static void setAside(Watch watch, Path file, String reason) throws IOException {
        Path refused = watch.path().resolve(REFUSED);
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

    static Path moveInto(Path folder, Path file) throws IOException {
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
