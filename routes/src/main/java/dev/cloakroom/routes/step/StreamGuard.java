package dev.cloakroom.routes.step;

import java.io.IOException;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** Runs a step's calls on its input or its output until it is closed, and remembers their first failure. */
final class StreamGuard {
    private boolean isClosed;
    private boolean wasInterrupted;
    private @Nullable Exception failure;

    synchronized <T> T call(IOSupplier<T> call) throws IOException {
        if (isClosed) {
            throw new IOException("The step's stream is closed");
        }
        try {
            return call.get();
        } catch (IOException | RuntimeException e) {
            if (failure == null) {
                failure = e;
                wasInterrupted = Thread.currentThread().isInterrupted();
            }
            throw e;
        }
    }

    void run(IORunnable call) throws IOException {
        call(() -> {
            call.run();
            return true;
        });
    }

    /** Waits for a call that is running. */
    synchronized void close() {
        isClosed = true;
    }

    synchronized void throwFailure() throws IOException {
        if (failure instanceof IOException checked) {
            throw checked;
        }
        if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        }
    }

    /** A step that fails may interrupt its own threads. What fails because of that is not the cause. */
    synchronized void throwFailureUnlessInterrupted() throws IOException {
        if (!wasInterrupted) {
            throwFailure();
        }
    }
}
