package dev.cloakroom.connectors.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;

/**
 * Refuses a payload unless clamd has scanned all of it and found nothing. By default, clamd answers {@code OK} for what
 * it has skipped because of a limit. So the step first proves that this clamd reports its limits.
 */
final class ScanStep implements StreamStep {
    private static final String OVER_LIMIT = "Heuristics.Limits.Exceeded";

    /** An archive that is nested more deeply than clamd's {@code MaxRecursion} can be set. */
    private static final byte[] TEST_ARCHIVE = nestedArchive(110);

    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(10);

    private final ClamdClient clamd;
    private final Duration timeout;
    private volatile long checkedUntil = System.nanoTime();

    ScanStep(ClamdClient clamd, Duration timeout) {
        this.clamd = clamd;
        this.timeout = timeout;
    }

    @Override
    public Effect effect() {
        return Effect.CHECKS;
    }

    @Override
    public Optional<Duration> idleTimeout() {
        return Optional.of(timeout);
    }

    @Override
    public void apply(StepInput input, StepOutput output) throws IOException, StepException {
        String reply = clamd.scan(input.bytes());
        if (reply.startsWith(OVER_LIMIT) || reply.startsWith("INSTREAM size limit exceeded")) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "The step scan cannot check the whole file, because it exceeds a limit of clamd: " + reply + ".");
        }
        if (reply.endsWith(" FOUND")) {
            throw new StepException("clamd has found " + reply.replaceFirst(" FOUND$", ""));
        }
        if (!reply.equals("OK")) {
            throw clamd.unavailable("answers " + Json.write(reply));
        }
        requireLimitsReported();
    }

    private void requireLimitsReported() throws IOException {
        if (System.nanoTime() - checkedUntil < 0) {
            return;
        }
        if (!clamd.scan(new ByteArrayInputStream(TEST_ARCHIVE)).startsWith(OVER_LIMIT)) {
            throw clamd.unavailable(
                    "calls a file clean when it has skipped it. Set AlertExceedsMax yes and ScanArchive yes in clamd.conf");
        }
        checkedUntil = System.nanoTime() + CHECK_INTERVAL.toNanos();
    }

    private static byte[] nestedArchive(int depth) {
        byte[] content = "Cloakroom checks whether clamd reports its limits.".getBytes(UTF_8);
        for (int i = 0; i < depth; i++) {
            ByteArrayOutputStream archive = new ByteArrayOutputStream();
            try (OutputStream gzip = new GZIPOutputStream(archive)) {
                gzip.write(content);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            content = archive.toByteArray();
        }
        return content;
    }
}
