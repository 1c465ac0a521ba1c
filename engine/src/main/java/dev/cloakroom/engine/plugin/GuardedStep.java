package dev.cloakroom.engine.plugin;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.send.RedactedException;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds a step's idle timeout, limits how many of its runs overlap, and turns its failures into errors that name it. */
public final class GuardedStep implements StreamStep {
    private static final Logger LOG = LoggerFactory.getLogger(GuardedStep.class);

    /** A step can need several MiB for each file, and a node takes hundreds of uploads at once. */
    private static final int MAX_CONCURRENT_RUNS = 4;

    private static final Duration MAX_WAIT = Duration.ofMinutes(10);

    private final Semaphore slots = new Semaphore(MAX_CONCURRENT_RUNS, true);
    private final String type;
    private final Effect effect;
    private final StreamStep step;
    private final @Nullable IdleTimeoutExecutor executor;

    public GuardedStep(String type, StreamStep step) {
        this.type = type;
        this.step = step;
        this.effect = step.effect();
        this.executor = step.idleTimeout()
                .map(timeout ->
                        new IdleTimeoutExecutor("step " + type, step.getClass().getClassLoader(), timeout))
                .orElse(null);
    }

    @Override
    public void apply(StepInput input, StepOutput output) {
        try {
            if (executor == null) {
                step.apply(input, output);
            } else {
                applyOnWorker(executor, input, output);
            }
        } catch (StepException e) {
            throw new ProblemException(
                    ErrorCode.STEP_FAILED,
                    "The step " + type + " rejected the payload: " + Failures.oneLine(String.valueOf(e.getMessage()))
                            + ".");
        } catch (ProblemException e) {
            throw e;
        } catch (IOException | UncheckedIOException e) {
            // The message might hold a secret. If a draft has failed, the caller reports that instead.
            LOG.warn(
                    "The step {} cannot run because of {}",
                    type,
                    e.getClass().getSimpleName(),
                    RedactedException.of(e));
            throw new ProblemException(ErrorCode.UNAVAILABLE, "The step " + type + " cannot run now. Try again later.");
        } catch (RuntimeException | Error e) {
            LOG.error(
                    "The step {} failed unexpectedly with {}",
                    type,
                    e.getClass().getSimpleName(),
                    RedactedException.of(e));
            throw new ProblemException(
                    ErrorCode.INTERNAL_ERROR,
                    "The step " + type + " failed unexpectedly with "
                            + e.getClass().getSimpleName() + ". The node's log has the stack trace.");
        }
    }

    @Override
    public Effect effect() {
        return effect;
    }

    @Override
    public Optional<Duration> idleTimeout() {
        return Optional.empty();
    }

    private void applyOnWorker(IdleTimeoutExecutor executor, StepInput input, StepOutput output) throws StepException {
        IdleTimeoutExecutor.Transfer transfer = executor.new Transfer();
        StepInput watchedInput = new StepInput(
                input.name(),
                input.contentType(),
                input.properties(),
                transfer.watch(input.bytes(), count -> {}),
                new StepInput.RandomAccess() {
                    @Override
                    public long size() throws IOException {
                        return input.randomAccess().size();
                    }

                    @Override
                    public InputStream openAt(long offset) throws IOException {
                        return transfer.watch(
                                transfer.use(() -> input.randomAccess().openAt(offset)), count -> {});
                    }
                });
        StepOutput watchedOutput = new GuardedStepOutput(output, transfer);
        acquireSlot();
        try {
            transfer.run(() -> {
                step.apply(watchedInput, watchedOutput);
                return true;
            });
        } catch (TimeoutException e) {
            throw new ProblemException(
                    ErrorCode.UNAVAILABLE,
                    "The step " + type + " neither read, wrote nor returned for "
                            + executor.timeout().toMillis() / 1000.0 + " s. Try again later, or check its plug-in.");
        } catch (ExecutionException e) {
            throw ExceptionUtils.asRuntimeException(requireNonNull(e.getCause()));
        } finally {
            slots.release();
        }
    }

    private void acquireSlot() {
        try {
            if (!slots.tryAcquire(MAX_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new ProblemException(
                        ErrorCode.UNAVAILABLE, "The step " + type + " is busy with other files. Try again later.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ProblemException(ErrorCode.UNAVAILABLE, "The node is stopping.", e);
        }
    }
}
