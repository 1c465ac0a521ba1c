package dev.cloakroom.engine.outlet;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.engine.store.DataFolderDisk;
import dev.cloakroom.journal.Spans;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.routes.step.ConfiguredStep;
import dev.cloakroom.routes.step.PayloadAttributes;
import dev.cloakroom.routes.step.StepRun;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.io.SpoolFile;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryEvent;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.HeldMessage;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.staging.DigestCalculator;
import dev.cloakroom.staging.VerifiedStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs an outlet's steps, and gives the outlet their result in place of the payload. The result is spooled first, because
 * destinations need its size and checksum before its bytes. It is not staged, so that a full store can still be emptied.
 */
final class StepOutlet implements Outlet {
    /** How often the disk is checked for space, and for how much. */
    private static final long SPACE_CHECK_BYTES = 8 << 20;

    private final Outlet outlet;
    private final List<ConfiguredStep> steps;
    private final OutletResources resources;
    private final Spans spans;
    private final Clock clock;

    StepOutlet(Outlet outlet, List<ConfiguredStep> steps, OutletResources resources, Spans spans, Clock clock) {
        this.spans = spans;
        this.clock = clock;
        this.outlet = outlet;
        this.steps = steps;
        this.resources = resources;
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException, IOException {
        try (Transformed transformed = new Transformed(attempt.message(), payload)) {
            List<DeliveryEvent> events = new ArrayList<>();
            for (ConfiguredStep step : steps) {
                if (step.when().matches(SelectorFields.of(transformed.message))) {
                    events.add(applyInSpan(step, transformed));
                }
            }
            Result result = outlet.send(attempt.withMessage(transformed.message), transformed);
            if (!(result instanceof Written written)) {
                return result;
            }
            events.addAll(written.events());
            return new Written(written.discard(), written.isHandedOver(), written.counts(), events, written.answer());
        }
    }

    private DeliveryEvent applyInSpan(ConfiguredStep step, Transformed payload) throws DeliveryException {
        Instant start = clock.instant();
        String errorCode = null;
        try {
            return apply(step, payload);
        } catch (DeliveryException e) {
            errorCode = e.error().code();
            throw e;
        } finally {
            spans.step(step.type(), payload.message.traceparent(), payload.message.tracestate(), start, errorCode);
        }
    }

    private static DeliveryEvent apply(ConfiguredStep step, Transformed payload) throws DeliveryException {
        long start = System.nanoTime();
        try {
            payload.apply(step);
        } catch (ProblemException e) {
            throw e.isPermanent()
                    ? DeliveryException.permanent(
                            ErrorCode.STEP_FAILED.code(), e.problem().detail())
                    : DeliveryException.retryable("io-error", e.problem().detail())
                            .local();
        } catch (IOException e) {
            if (e.getCause() instanceof DeliveryException unreadable) {
                throw unreadable;
            }
            throw DeliveryException.retryable(
                            "io-error", "The step " + step.type() + " cannot run now: " + Failures.describe(e) + ".")
                    .local();
        }
        return new DeliveryEvent(
                "step",
                false,
                "The step " + step.type() + " has run.",
                null,
                Map.of("resultBytes", payload.size()),
                Duration.ofNanos(System.nanoTime() - start));
    }

    /** A payload after the steps that have run so far. */
    private final class Transformed implements Payload, StepRun.Source, StepRun.Results, Closeable {
        private final Payload original;
        private MessageMetadata message;
        private @Nullable SpoolFile current;
        private @Nullable SpoolFile next;
        private DigestCalculator checksums = new DigestCalculator(false);

        Transformed(MessageMetadata message, Payload original) {
            this.message = message;
            this.original = original;
        }

        void apply(ConfiguredStep step) throws IOException {
            PayloadAttributes before =
                    new PayloadAttributes(message.name(), message.contentType(), message.properties());
            PayloadAttributes after = new StepRun(before, this, this).apply(step.step());
            ContentDigest digest = step.writes()
                    ? checksums.digest()
                    : new ContentDigest(message.size(), message.crc32c(), message.sha256());
            if (step.writes()) {
                IOUtils.close(current);
                current = next;
                next = null;
            }
            message = new MessageMetadata(
                    message.id(),
                    message.inbox(),
                    requireNonNull(after.name()),
                    message.sender(),
                    digest.size(),
                    digest.sha256(),
                    digest.crc32c(),
                    after.contentType(),
                    after.properties(),
                    message.batch(),
                    message.receivedAt(),
                    message.traceparent(),
                    message.tracestate(),
                    message.parent());
        }

        @Override
        public InputStream open() throws DeliveryException {
            try {
                return current == null
                        ? original.open()
                        : new VerifiedStream(current.openAt(0), message.id(), message.size(), message.crc32c());
            } catch (IOException e) {
                throw DeliveryException.unreadable(e);
            }
        }

        @Override
        public Optional<Path> fileToHandOver() {
            return current == null ? original.fileToHandOver() : Optional.empty();
        }

        @Override
        public String placeholder() {
            return original.placeholder();
        }

        @Override
        public HeldMessage newHeldMessage(String name) throws IOException {
            return original.newHeldMessage(name);
        }

        @Override
        public InputStream openVerified() throws IOException {
            try {
                return open();
            } catch (DeliveryException e) {
                throw new IOException(e.getMessage(), e);
            }
        }

        @Override
        public InputStream openAt(long offset) throws IOException {
            InputStream bytes = openVerified();
            bytes.skipNBytes(offset);
            return bytes;
        }

        @Override
        public long size() {
            return message.size();
        }

        @Override
        public OutputStream begin(PayloadAttributes attributes) throws IOException {
            Path folder = DataFolderDisk.spoolFolder(resources.dataFolder());
            SpoolFile file = new SpoolFile(folder);
            next = file;
            checksums = new DigestCalculator(message.sha256() != null);
            return new OutputStream() {
                private long checkedUpTo;

                @Override
                public void write(int value) throws IOException {
                    write(new byte[] {(byte) value}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    if (file.size() >= checkedUpTo) {
                        resources
                                .quotas()
                                .reserveForCopy(folder, SPACE_CHECK_BYTES, OutputStream.nullOutputStream())
                                .close();
                        checkedUpTo = file.size() + SPACE_CHECK_BYTES;
                    }
                    checksums.update(bytes, offset, length);
                    file.write(bytes, offset, length);
                }
            };
        }

        @Override
        public void end(PayloadAttributes attributes) {}

        @Override
        public void requireRoomFor(long bytes) {}

        /** Never throws, because the destination may already have the result. */
        @Override
        public void close() {
            IOUtils.closeQuietly(current, next);
        }
    }
}
