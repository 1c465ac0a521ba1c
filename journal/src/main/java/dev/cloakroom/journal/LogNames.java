package dev.cloakroom.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.PercentEncoding;
import java.time.LocalDate;
import java.util.UUID;

/** The paths of log files below their folder. No host or process can add a segment to one, or hide it. */
final class LogNames {
    private static final int LONGEST = 200;

    private LogNames() {}

    static String current(Event event) {
        return segment(event.host()) + "/" + segment(event.process()) + ".log";
    }

    static String archived(String current, LocalDate day) {
        return current.replaceFirst("/(.*)\\.log$", "/archive/$1." + day + ".log");
    }

    /** The current file of the log that a current or archived file belongs to. */
    static String logOf(String file) {
        return file.replaceFirst("/archive/(.*)\\.[^.]+\\.log$", "/$1.log");
    }

    /** The day of an archived file, or else the current day. */
    static LocalDate dayOf(String file, LocalDate current) {
        return file.equals(logOf(file)) ? current : LocalDate.parse(file.replaceFirst(".*\\.([^.]+)\\.log$", "$1"));
    }

    private static String segment(String name) {
        String plain = PercentEncoding.encode(name).replaceFirst("^\\.", "%2E");
        return plain.length() <= LONGEST
                ? plain
                : plain.substring(0, LONGEST) + "~" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
    }
}
