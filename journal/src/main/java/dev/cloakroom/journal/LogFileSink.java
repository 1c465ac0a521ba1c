package dev.cloakroom.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Appends each event, as one line, to the file of its host and process. The files are moved to an archive at the end of
 * each UTC day. An event of an earlier day is written directly to that day's archive.
 *
 * <p>A round is one call of {@link #write}. The lengths of the files are saved in a checkpoint before each round. If
 * the round is not recorded as written, the files are truncated to those lengths, so a crash never leaves a duplicate
 * or partial line. The lines of a file that cannot be written go to a {@link LogBacklog}.
 */
public final class LogFileSink implements EventSink {
    private final Path root;
    private final Path checkpointFile;
    private final Clock clock;
    private LocalDate lastWriteDay = LocalDate.MIN;
    private boolean hasBacklog;
    private volatile Map<String, IOException> failures = Map.of();

    public LogFileSink(Path root, Clock clock) {
        this.root = root;
        this.checkpointFile = root.resolve(".cloakroom");
        this.clock = clock;
    }

    /**
     * The state that is saved before each round. Its JSON is stored, so it must not change. {@code day} is the day of
     * the files that are not yet archived.
     */
    record LogCheckpoint(
            String round,
            LocalDate day,
            Map<String, Long> lengths,
            @Nullable List<LogBacklog.Entry> backlog) {}

    @Override
    public void write(List<Event> events, String round) throws IOException {
        LocalDate now = LocalDate.now(clock);
        if (events.isEmpty() && now.equals(lastWriteDay) && !hasBacklog) {
            return;
        }
        SyncedLogFiles.createFolders(root);
        LogCheckpoint last = Files.exists(checkpointFile)
                ? Json.read(Files.readString(checkpointFile), LogCheckpoint.class)
                : new LogCheckpoint("", now, Map.of(), List.of());
        Round current = new Round(round, last);
        current.begin(Collections.max(List.of(now, last.day())));
        current.append(events);
        hasBacklog = !current.backlog.entries().isEmpty();
        lastWriteDay = now;
    }

    /** Throws an exception that names the file while lines are buffered for an unwritable file. Thread-safe. */
    public void requireNoBacklog() throws IOException {
        Map<String, IOException> unwritable = failures;
        if (!unwritable.isEmpty()) {
            Map.Entry<String, IOException> first =
                    unwritable.entrySet().iterator().next();
            throw new IOException("The log file " + root.resolve(first.getKey())
                    + (unwritable.size() > 1 ? " and " + (unwritable.size() - 1) + " more" : "")
                    + " cannot be written, and the lines are kept until that is fixed: " + first.getValue());
        }
    }

    /** One call of {@link #write}. */
    private final class Round {
        private final String id;
        private final LogBacklog backlog;
        private final Map<String, Long> lengths = new TreeMap<>();
        private LogCheckpoint saved;
        private LocalDate day;

        Round(String id, LogCheckpoint last) {
            this.id = id;
            this.saved = last;
            this.day = last.day();
            this.backlog = new LogBacklog(root, requireNonNullElse(last.backlog(), List.of()));
        }

        /**
         * Undoes a round that was not recorded as written, archives the day that has ended, and retries the backlog.
         */
        void begin(LocalDate today) throws IOException {
            if (saved.round().equals(id)) {
                truncateFiles(saved.lengths());
            }
            if (day.isBefore(today)) {
                archive();
                day = today;
                save();
            }
            failures = backlog.drain(today, this::save);
        }

        void append(List<Event> events) throws IOException {
            Map<String, StringBuilder> lines = new HashMap<>();
            Map<String, String> destinations = new HashMap<>();
            for (Event event : events) {
                LocalDate date = LocalDate.ofInstant(event.time(), ZoneOffset.UTC);
                String log = LogFileNames.current(event);
                String file = date.isBefore(day) ? LogFileNames.archived(log, date) : log;
                if (!destinations.containsKey(file)) {
                    destinations.put(file, prepare(file));
                }
                lines.computeIfAbsent(file, first -> new StringBuilder())
                        .append(event)
                        .append('\n');
            }
            save();
            for (Map.Entry<String, StringBuilder> file : lines.entrySet()) {
                append(file.getKey(), destinations.getOrDefault(file.getKey(), file.getKey()), file.getValue());
            }
            backlog.deleteDrainedSpools();
        }

        private void append(String file, String destination, StringBuilder lines) throws IOException {
            try {
                SyncedLogFiles.append(
                        root.resolve(destination),
                        new ByteArrayInputStream(lines.toString().getBytes(UTF_8)));
            } catch (IOException e) {
                if (!destination.equals(file)) {
                    throw e;
                }
                String spool = prepareSpool(file, lengths.remove(file));
                save();
                append(file, spool, lines);
            }
        }

        /**
         * Records the length of the file that will get the lines, and returns its path: the file itself, or its spool.
         */
        private String prepare(String file) throws IOException {
            if (backlog.hasPendingLines(LogFileNames.logOf(file), LogFileNames.dayOf(file, day), file)) {
                return prepareSpool(file, null);
            }
            try {
                lengths.put(file, SyncedLogFiles.prepare(root.resolve(file)));
                return file;
            } catch (IOException e) {
                return prepareSpool(file, null);
            }
        }

        private String prepareSpool(String file, @Nullable Long validLength) throws IOException {
            String spool = addToBacklog(file, validLength);
            lengths.put(spool, SyncedLogFiles.prepare(root.resolve(spool)));
            return spool;
        }

        private String addToBacklog(String file, @Nullable Long validLength) {
            return backlog.spoolFor(LogFileNames.logOf(file), LogFileNames.dayOf(file, day), file, validLength);
        }

        private void truncateFiles(Map<String, Long> validLengths) throws IOException {
            for (Map.Entry<String, Long> file : validLengths.entrySet()) {
                try {
                    SyncedLogFiles.truncate(root.resolve(file.getKey()), file.getValue());
                } catch (IOException e) {
                    if (LogBacklog.isSpool(file.getKey())) {
                        throw e;
                    }
                    addToBacklog(file.getKey(), file.getValue());
                }
            }
        }

        private void archive() throws IOException {
            try (DirectoryStream<Path> hosts = Files.newDirectoryStream(root, Files::isWritable)) {
                for (Path host : hosts) {
                    for (String name : requireNonNullElse(
                            host.toFile().list((folder, entry) -> entry.endsWith(".log")), new String[0])) {
                        archive(host.getFileName() + "/" + name);
                    }
                }
            }
        }

        private void archive(String file) {
            if (!backlog.hasPendingLines(file)) {
                try {
                    SyncedLogFiles.move(root.resolve(file), root.resolve(LogFileNames.archived(file, day)));
                } catch (IOException e) {
                    addToBacklog(file, null);
                }
            }
        }

        private void save() throws IOException {
            LogCheckpoint checkpoint = new LogCheckpoint(id, day, Map.copyOf(lengths), backlog.entries());
            if (!checkpoint.equals(saved)) {
                SyncedLogFiles.replace(checkpointFile, Json.write(checkpoint));
                saved = checkpoint;
            }
        }
    }
}
