package dev.cloakroom.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Json;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets an interrupted {@code send} resume when the same command is run again. It stores a random token in a small file,
 * and the command derives its idempotency keys from that token. The file is deleted when all uploads are accepted, so
 * that a later {@code send} creates new messages.
 */
final class SendResumeFile implements AutoCloseable {
    private static final Duration MAX_AGE = Duration.ofDays(14);

    private final String token;
    private final @Nullable Path file;
    private final @Nullable FileChannel lock;

    private SendResumeFile(String token, @Nullable Path file, @Nullable FileChannel lock) {
        this.token = token;
        this.file = file;
        this.lock = lock;
    }

    /** Returns a new token that is not stored, for a {@code send} that cannot be resumed. */
    static SendResumeFile none() {
        return new SendResumeFile(UUID.randomUUID().toString(), null, null);
    }

    /**
     * Opens or creates the file for the command that these values identify. If the same command is already running,
     * returns {@link #none}.
     */
    static SendResumeFile of(List<String> identity) {
        try {
            Path folder = Files.createDirectories(folder());
            deleteExpired(folder);
            Path file = folder.resolve(
                    UUID.nameUUIDFromBytes(Json.write(identity).getBytes(UTF_8)).toString());
            FileChannel channel = FileChannel.open(
                    file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
            if (channel.tryLock() == null || Files.notExists(file)) {
                channel.close();
                return none();
            }
            String token = new String(Channels.newInputStream(channel).readNBytes(36), UTF_8);
            if (token.length() < 36) {
                token = UUID.randomUUID().toString();
                channel.write(UTF_8.encode(token), 0);
                channel.force(true);
            }
            return new SendResumeFile(token, file, channel);
        } catch (IOException e) {
            Terminal.error("This command cannot be resumed after an interruption, because " + folder()
                    + " is not writable. Set XDG_STATE_HOME.");
            return none();
        }
    }

    String token() {
        return token;
    }

    void remove() throws IOException {
        if (file != null) {
            Files.deleteIfExists(file);
        }
    }

    @Override
    public void close() throws IOException {
        if (lock != null) {
            lock.close();
        }
    }

    private static Path folder() {
        return Optional.ofNullable(System.getenv("XDG_STATE_HOME"))
                .filter(path -> !path.isEmpty())
                .map(Path::of)
                .orElse(Path.of(
                        requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home")), ".local", "state"))
                .resolve("cloakroom/sends");
    }

    private static void deleteExpired(Path folder) throws IOException {
        long cutoff = Instant.now().minus(MAX_AGE).toEpochMilli();
        try (Stream<Path> files = Files.list(folder)) {
            files.map(Path::toFile)
                    .filter(candidate -> candidate.lastModified() < cutoff)
                    .forEach(java.io.File::delete);
        }
    }
}
