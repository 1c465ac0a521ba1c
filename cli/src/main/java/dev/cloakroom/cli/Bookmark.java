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
 * What lets the same {@code send}, run again after an interruption, go on where it stopped: a token from which its keys
 * are made. It lies in a small file until all is accepted, so that a later {@code send} makes new messages.
 */
final class Bookmark implements AutoCloseable {
    private static final Duration LIFE = Duration.ofDays(14);

    private final String token;
    private final @Nullable Path file;
    private final @Nullable FileChannel lock;

    private Bookmark(String token, @Nullable Path file, @Nullable FileChannel lock) {
        this.token = token;
        this.file = file;
        this.lock = lock;
    }

    /** One that is not kept. */
    static Bookmark none() {
        return new Bookmark(UUID.randomUUID().toString(), null, null);
    }

    /** That of the call with these facts, unless such a call is running now. */
    static Bookmark of(List<String> facts) {
        try {
            Path folder = Files.createDirectories(folder());
            forgetOld(folder);
            Path file = folder.resolve(
                    UUID.nameUUIDFromBytes(Json.write(facts).getBytes(UTF_8)).toString());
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
            return new Bookmark(token, file, channel);
        } catch (IOException e) {
            Terminal.error("If this is interrupted it cannot be resumed, because " + folder()
                    + " cannot be written to. Set XDG_STATE_HOME.");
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

    private static void forgetOld(Path folder) throws IOException {
        long limit = Instant.now().minus(LIFE).toEpochMilli();
        try (Stream<Path> files = Files.list(folder)) {
            files.map(Path::toFile).filter(old -> old.lastModified() < limit).forEach(java.io.File::delete);
        }
    }
}
