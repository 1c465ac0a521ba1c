package dev.cloakroom.spi.step;

import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * Transforms or checks a payload before it is committed. An implementation is thread-safe, and never holds a whole
 * payload in memory. If it throws, nothing is committed and the sender keeps its file.
 */
@FunctionalInterface
public interface StreamStep {
    Duration DEFAULT_IDLE_TIMEOUT = Duration.ofSeconds(60);

    /**
     * Reads the input, and writes the result. The result replaces the input, so a step that only checks its input copies
     * it. The node closes both streams, and the step may close them too.
     *
     * @throws StepException if the input is wrong
     * @throws IOException if the step cannot run now, so that the sender tries again later. Its message is not shown
     * @throws ProblemException to answer with a specific error code
     */
    void apply(StepInput input, StepOutput output) throws IOException, StepException;

    /**
     * How long {@link #apply} may run without reading, writing or returning. The node runs it on a worker thread, and
     * fails the upload after this time. Return empty if the step has a timeout of its own.
     */
    default Optional<Duration> idleTimeout() {
        return Optional.of(DEFAULT_IDLE_TIMEOUT);
    }
}
