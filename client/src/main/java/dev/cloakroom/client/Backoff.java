package dev.cloakroom.client;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rides out an outage of the node or the network, with pauses that grow. One thread uses it. */
final class Backoff {
    private static final long FIRST_MILLIS = 100;
    private static final long LONGEST_MILLIS = 5_000;

    private final Duration patience;
    private final Consumer<Exception> setbacks;
    private long millis = FIRST_MILLIS;
    private @Nullable Instant failingSince;

    /** Gives up once it has failed for {@code patience} with no progress. */
    Backoff(Duration patience) {
        this(patience, setback -> {});
    }

    Backoff(Duration patience, Consumer<Exception> setbacks) {
        this.patience = patience;
        this.setbacks = setbacks;
    }

    /** Something that is safe to repeat. */
    interface Call<T> {
        T run() throws IOException;
    }

    /** The result of the first call that neither loses its connection nor is told to come back later. */
    <T> T persist(Call<T> call) throws IOException {
        while (true) {
            try {
                return call.run();
            } catch (Hopeless e) {
                throw e;
            } catch (IOException e) {
                if (!pause(e)) {
                    throw e;
                }
            } catch (ProblemException e) {
                if (e.is(ErrorCode.UPLOAD_BUSY)) {
                    // The node is at work on it, for as long as the payload is large.
                    failingSince = null;
                }
                if (!passes(e) || !pause(e)) {
                    throw e;
                }
            }
        }
    }

    /** Whether time alone can mend it. */
    static boolean passes(ProblemException refusal) {
        return Stream.of(ErrorCode.UNAVAILABLE, ErrorCode.KEY_IN_USE, ErrorCode.UPLOAD_BUSY, ErrorCode.WRONG_OFFSET)
                .anyMatch(refusal::is);
    }

    void progressed() {
        failingSince = null;
        millis = FIRST_MILLIS;
    }

    private boolean pause(Exception setback) throws InterruptedIOException {
        failingSince = requireNonNullElse(failingSince, Instant.now());
        if (Duration.between(failingSince, Instant.now()).compareTo(patience) >= 0
                || Thread.currentThread().isInterrupted()) {
            return false;
        }
        setbacks.accept(setback);
        try {
            Thread.sleep(ThreadLocalRandom.current().nextLong(millis / 2, millis));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for the node");
        }
        millis = Math.min(millis * 2, LONGEST_MILLIS);
        return true;
    }
}
