package dev.cloakroom.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.sql.journal.JournalTopics;
import java.time.LocalDate;
import java.util.UUID;

/**
 * Builds the relative paths of log files. Host and process names are escaped, so they cannot add a path segment or
 * create a hidden file.
 */
final class LogFileNames {
    private static final int MAX_SEGMENT_LENGTH = 200;

    private LogFileNames() {}

    /** An audit event's host is a client's address, which must not create a folder. Its process is the node. */
    static String current(Event event) {
        return event.topic().equals(JournalTopics.AUDIT)
                ? segment(event.process()) + "/audit.log"
                : segment(event.host()) + "/" + segment(event.process()) + ".log";
    }

    static String archived(String current, LocalDate day) {
        return current.replaceFirst("/(.*)\\.log$", "/archive/$1." + day + ".log");
    }

    /** Returns the current file of the log that a current or archived file belongs to. */
    static String logOf(String file) {
        return file.replaceFirst("/archive/(.*)\\.[^.]+\\.log$", "/$1.log");
    }

    /** Returns the day of an archived file, or {@code current} for a file that is not archived. */
    static LocalDate dayOf(String file, LocalDate current) {
        return file.equals(logOf(file)) ? current : LocalDate.parse(file.replaceFirst(".*\\.([^.]+)\\.log$", "$1"));
    }

    private static String segment(String name) {
        String escaped = PercentEncoding.encode(name).replaceFirst("^\\.", "%2E");
        return escaped.length() <= MAX_SEGMENT_LENGTH
                ? escaped
                : escaped.substring(0, MAX_SEGMENT_LENGTH) + "~" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
    }
}
