package dev.cloakroom.spi.step;

import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * Transforms or checks a payload before it is committed, or before it is delivered. An implementation is thread-safe, and never holds a whole
 * payload in memory. If it throws, nothing is committed and the sender keeps its file.
 */
@FunctionalInterface
public interface StreamStep {
    Duration DEFAULT_IDLE_TIMEOUT = Duration.ofSeconds(60);

    /** What a step does to a payload. */
    enum Effect {
        /** It writes no bytes. It may reject the payload, or change its name, content type or properties. */
        CHECKS,
        /** It writes one result. */
        TRANSFORMS,
        /** It writes one or more results, which are committed together. Only an inbox can have such a step. */
        SPLITS
    }

    default Effect effect() {
        return Effect.TRANSFORMS;
    }

    /**
     * Reads the input, and writes the result, which replaces it. The node closes the streams, and the step may close them too.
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
