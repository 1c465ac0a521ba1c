package dev.cloakroom.journal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Buffers the lines of log files that cannot be written. Each day of each such log has an entry and a spool file. The
 * entries are stored in the checkpoint of {@link LogFileSink}, so a change takes effect only when the checkpoint is saved.
 */
final class LogBacklog {
    private static final String FOLDER = ".cloakroom.backlog";

    private final Path root;
    private final Map<String, Entry> entries = new TreeMap<>();

    /**
     * The buffered lines of one day of one log. Its JSON is stored, so it must not change. Paths are relative to the
     * root.
     *
     * @param log the path of the log's current file
     * @param file where the lines belong: the current file, which is archived when its day is over, or the archived one
     * @param length the valid length of the file, if an append to it may have been interrupted
     */
    record Entry(
            String log,
            LocalDate day,
            String file,
            @Nullable Long length,
            String spool) {
        String key() {
            return LogFileNames.archived(log, day);
        }
    }

    /** Stores the entries. */
    interface Saver {
        void save() throws IOException;
    }

    LogBacklog(Path root, List<Entry> stored) {
        this.root = root;
        stored.forEach(this::put);
    }

    static boolean isSpool(String file) {
        return file.startsWith(FOLDER + "/");
    }

    List<Entry> entries() {
        return List.copyOf(entries.values());
    }

    boolean hasPendingLines(String file) {
        return entries.values().stream().anyMatch(entry -> entry.file().equals(file));
    }

    /** Whether new lines must be buffered, because earlier lines of the same day or file are still buffered. */
    boolean hasPendingLines(String log, LocalDate day, String file) {
        return entries.containsKey(LogFileNames.archived(log, day)) || hasPendingLines(file);
    }

    /** Returns the spool for a day of a log, and adds its entry if there is none. */
    String spoolFor(String log, LocalDate day, String file, @Nullable Long length) {
        Entry added = new Entry(log, day, file, length, newSpool());
        return entries.computeIfAbsent(added.key(), key -> added).spool();
    }

    /** Writes the buffered lines, oldest day first. Returns the error of each file that still cannot be written. */
    Map<String, IOException> drain(LocalDate today, Saver saver) {
        Map<String, IOException> failures = new TreeMap<>();
        for (Entry entry : entries.values().stream()
                .sorted(Comparator.comparing(Entry::day))
                .toList()) {
            if (!failures.containsKey(entry.file())) {
                try {
                    drain(entry, today, saver);
                } catch (IOException e) {
                    failures.put(entry.file(), e);
                }
            }
        }
        return failures;
    }

    /** Deletes the spool files that no entry refers to. The entries must have been saved first. */
    void deleteDrainedSpools() throws IOException {
        if (Files.isDirectory(root.resolve(FOLDER))) {
            Set<Path> needed = new HashSet<>();
            entries.values().forEach(entry -> needed.add(root.resolve(entry.spool())));
            try (DirectoryStream<Path> spools =
                    Files.newDirectoryStream(root.resolve(FOLDER), spool -> !needed.contains(spool))) {
                for (Path spool : spools) {
                    Files.delete(spool);
                }
            }
        }
    }

    private void drain(Entry entry, LocalDate today, Saver saver) throws IOException {
        Path file = root.resolve(entry.file());
        Path spool = root.resolve(entry.spool());
        if (entry.length() != null) {
            SyncedLogFiles.truncate(file, entry.length());
        }
        if (!Files.notExists(spool)) {
            // Save the length first, so that the next attempt can truncate an append that a crash interrupted.
            put(new Entry(entry.log(), entry.day(), entry.file(), SyncedLogFiles.prepare(file), entry.spool()));
            saver.save();
            try (InputStream lines = Files.newInputStream(spool)) {
                SyncedLogFiles.append(file, lines);
            }
            put(new Entry(entry.log(), entry.day(), entry.file(), null, newSpool()));
            saver.save();
        }
        if (entry.file().equals(entry.log()) && entry.day().isBefore(today) && !Files.notExists(file)) {
            SyncedLogFiles.move(file, root.resolve(entry.key()));
        }
        entries.remove(entry.key());
        saver.save();
    }

    private void put(Entry entry) {
        entries.put(entry.key(), entry);
    }

    private static String newSpool() {
        return FOLDER + "/" + UUID.randomUUID();
    }
}
