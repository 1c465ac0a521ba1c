package dev.cloakroom.client;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Rides out an outage of the node or the network, with pauses that grow. One thread uses it. */
final class Backoff {
    private static final long FIRST_MILLIS = 100;
    private static final long LONGEST_MILLIS = 5_000;

    private final Duration patience;
    private long millis = FIRST_MILLIS;
    private @Nullable Instant failingSince;

    /** Gives up once it has failed for {@code patience} with no progress. */
    Backoff(Duration patience) {
        this.patience = patience;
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
            } catch (IOException e) {
                if (!pause()) {
                    throw e;
                }
            } catch (ProblemException e) {
                if (!e.is(ErrorCode.UNAVAILABLE) || !pause()) {
                    throw e;
                }
            }
        }
    }

    void progressed() {
        failingSince = null;
        millis = FIRST_MILLIS;
    }

    private boolean pause() throws InterruptedIOException {
        failingSince = requireNonNullElse(failingSince, Instant.now());
        if (Duration.between(failingSince, Instant.now()).compareTo(patience) >= 0) {
            return false;
        }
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
