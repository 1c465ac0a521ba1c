package dev.cloakroom.postgres;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Maintains {@code cloakroom.conf}, which the database's {@code postgresql.conf} includes. */
final class SettingsFile {
    private static final String SETTINGS = """
            # Cloakroom resets this file when it starts. Put your own settings in postgresql.auto.conf.
            listen_addresses = '127.0.0.1'
            unix_socket_directories = ''
            # An accepted payload is safe only with these settings.
            fsync = on
            synchronous_commit = on
            full_page_writes = on
            max_prepared_transactions = 100
            max_connections = 100
            # Payloads in the postgres store pass through the write-ahead log.
            wal_buffers = 16MB
            # This is much less than the default minFree.
            max_wal_size = 256MB
            # Frees the space of deleted payloads soon.
            autovacuum_naptime = 10s
            log_checkpoints = off
            # Statements and rows can hold senders' data.
            log_min_error_statement = panic
            log_error_verbosity = terse
            """;

    private SettingsFile() {}

    /**
     * Replaces the file atomically if its settings differ, so that a full disk or a power cut cannot leave it empty. If
     * they are the same it writes nothing, because a node must start on a full disk in order to free space.
     */
    static void update(Path data, ProcessRunner runner) throws IOException {
        Path file = data.resolve("cloakroom.conf");
        if (Files.exists(file) && withoutComments(Files.readString(file)).equals(withoutComments(SETTINGS))) {
            return;
        }
        Path fresh = data.resolve("cloakroom.conf.new");
        Files.deleteIfExists(fresh);
        Files.writeString(fresh, SETTINGS, StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
        runner.giveToDatabaseUser(fresh);
        // The rename needs no sync: if a power cut undoes it, the next start repeats it.
        Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private static List<String> withoutComments(String settings) {
        return settings.lines().filter(line -> !line.startsWith("#")).toList();
    }
}
