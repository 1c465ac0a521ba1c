package dev.cloakroom.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Json;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Appends each event, as one line, to the file of its host and process, and moves the files to an archive as each UTC day
 * ends. An event of an earlier day goes straight to that day's archive.
 *
 * <p>The files' lengths are noted before each round. If that round is not recorded as written, they are cut back, so no
 * crash doubles a line or leaves half of one.
 */
public final class LogFiles implements Sink {
    private final Path root;
    private final Path notes;
    private final Clock clock;
    private LocalDate tended = LocalDate.MIN;

    public LogFiles(Path root, Clock clock) {
        this.root = root;
        this.notes = root.resolve(".cloakroom");
        this.clock = clock;
    }

    /** Its JSON is stored. The day is that of the files that are not in an archive. */
    record Note(String round, LocalDate day, Map<String, Long> lengths) {}

    @Override
    public void write(List<Event> events, String round) throws IOException {
        LocalDate now = LocalDate.now(clock);
        if (events.isEmpty() && now.equals(tended)) {
            return;
        }
        createFolders(root);
        Note last = Files.exists(notes) ? Json.read(Files.readString(notes), Note.class) : new Note("", now, Map.of());
        if (last.round().equals(round)) {
            cutBack(last.lengths());
        }
        LocalDate today = Collections.max(List.of(now, last.day()));
        if (last.day().isBefore(today)) {
            archive(last.day());
        }
        Map<String, StringBuilder> lines = linesByFile(events, today);
        Map<String, Long> lengths = new TreeMap<>();
        lines.keySet()
                .forEach(file -> lengths.put(file, root.resolve(file).toFile().length()));
        note(new Note(round, today, lengths));
        for (Map.Entry<String, StringBuilder> file : lines.entrySet()) {
            append(root.resolve(file.getKey()), file.getValue());
        }
        tended = now;
    }

    private static Map<String, StringBuilder> linesByFile(List<Event> events, LocalDate today) {
        Map<String, StringBuilder> lines = new HashMap<>();
        for (Event event : events) {
            LocalDate day = LocalDate.ofInstant(event.time(), ZoneOffset.UTC);
            String file =
                    day.isBefore(today) ? LogNames.archived(LogNames.current(event), day) : LogNames.current(event);
            lines.computeIfAbsent(file, first -> new StringBuilder())
                    .append(event)
                    .append('\n');
        }
        return lines;
    }

    private void cutBack(Map<String, Long> lengths) throws IOException {
        for (Map.Entry<String, Long> length : lengths.entrySet()) {
            Path path = root.resolve(length.getKey());
            if (Files.isRegularFile(path) && Files.size(path) > length.getValue()) {
                try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
                    file.truncate(length.getValue()).force(true);
                }
            }
        }
    }

    private void archive(LocalDate day) throws IOException {
        try (DirectoryStream<Path> hosts = Files.newDirectoryStream(root, Files::isWritable)) {
            for (Path host : hosts) {
                for (String file : requireNonNullElse(
                        host.toFile().list((folder, name) -> name.endsWith(".log")), new String[0])) {
                    Path archived = root.resolve(LogNames.archived(host.getFileName() + "/" + file, day));
                    createFolders(parent(archived));
                    Files.move(host.resolve(file), archived);
                    sync(parent(archived));
                    sync(host);
                }
            }
        }
    }

    private void note(Note note) throws IOException {
        Path fresh = Files.writeString(root.resolve(".cloakroom.new"), Json.write(note));
        sync(fresh);
        Files.move(fresh, notes, StandardCopyOption.ATOMIC_MOVE);
        sync(root);
    }

    private static void append(Path file, CharSequence lines) throws IOException {
        boolean isNew = Files.notExists(file);
        createFolders(parent(file));
        Files.writeString(file, lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        sync(file);
        if (isNew) {
            sync(parent(file));
        }
    }

    private static void createFolders(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            createFolders(parent(folder));
            sync(parent(Files.createDirectory(folder)));
        }
    }

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    private static Path parent(Path path) {
        return requireNonNull(path.getParent());
    }
}
