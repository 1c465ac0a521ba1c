package dev.cloakroom.routes.step;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * One run of a step on one payload. The step cannot close the node's streams, hide their failures, or use them from another
 * thread after the run has ended.
 */
public final class StepRun {
    private static final int BUFFER_SIZE = 64 * 1024;

    private final PayloadAttributes attributes;
    private final Source source;
    private final Results results;
    private final StreamGuard inputGuard = new StreamGuard();
    private final StreamGuard outputGuard = new StreamGuard();

    /** The bytes that a step reads. */
    public interface Source extends StepInput.RandomAccess {
        /** Opens a stream that verifies the checksum at its last byte. */
        InputStream openVerified() throws IOException;
    }

    /** Stores what a step writes. */
    public interface Results {
        /** Starts a result. The step may still change its attributes. */
        OutputStream begin(PayloadAttributes attributes) throws IOException;

        void end(PayloadAttributes attributes) throws IOException;

        void requireRoomFor(long bytes) throws IOException;
    }

    public StepRun(PayloadAttributes attributes, Source source, Results results) {
        this.attributes = attributes;
        this.source = source;
        this.results = results;
    }

    /**
     * Runs the step. A failure of the node's streams is reported in place of the step's. Returns the attributes that the
     * step has left, which a caller needs only if the step writes nothing.
     */
    public PayloadAttributes apply(StreamStep step) throws IOException {
        Output output = new Output(step.effect());
        try (InputStream input = new BufferedInputStream(source.openVerified(), BUFFER_SIZE);
                Seeker seeker = new Seeker()) {
            call(
                    step,
                    new StepInput(
                            attributes.name(),
                            attributes.contentType(),
                            Collections.unmodifiableMap(attributes.properties()),
                            new GuardedInput(input),
                            seeker),
                    output);
            // The input's checksum is verified at its last byte, which the step may not have read.
            input.transferTo(OutputStream.nullOutputStream());
        }
        if (!output.hasResult && step.effect() != StreamStep.Effect.CHECKS) {
            // An empty message would be committed in place of the sender's file.
            throw new ProblemException(
                    ErrorCode.INTERNAL_ERROR,
                    "A step wrote no result. It must call StepOutput.bytes(), or declare that it only checks its input.");
        }
        output.endResult();
        return output.current;
    }

    private void call(StreamStep step, StepInput input, StepOutput output) throws IOException {
        try {
            try {
                step.apply(input, output);
            } catch (StepException e) {
                throw new ProblemException(ErrorCode.STEP_FAILED, String.valueOf(e.getMessage()), e);
            } finally {
                inputGuard.close();
                outputGuard.close();
            }
        } catch (IOException | RuntimeException e) {
            inputGuard.throwFailureUnlessInterrupted();
            outputGuard.throwFailureUnlessInterrupted();
            throw e;
        }
        inputGuard.throwFailure();
        outputGuard.throwFailure();
    }

    private final class GuardedInput extends InputStream {
        private final InputStream input;

        GuardedInput(InputStream input) {
            this.input = input;
        }

        @Override
        public int read() throws IOException {
            return inputGuard.call(input::read);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            return inputGuard.call(() -> input.read(bytes, offset, length));
        }
    }

    private final class Seeker implements StepInput.RandomAccess, Closeable {
        private volatile InputStream latest = InputStream.nullInputStream();

        @Override
        public long size() throws IOException {
            return source.size();
        }

        @Override
        public InputStream openAt(long offset) throws IOException {
            return inputGuard.call(() -> {
                latest.close();
                latest = source.openAt(offset);
                return new GuardedInput(latest);
            });
        }

        @Override
        public void close() throws IOException {
            latest.close();
        }
    }

    private final class Output implements StepOutput {
        private final StreamStep.Effect effect;
        private volatile PayloadAttributes current = attributes;
        private volatile @Nullable OutputStream open;
        private volatile boolean hasResult;

        Output(StreamStep.Effect effect) {
            this.effect = effect;
        }

        @Override
        public OutputStream bytes() throws IOException {
            if (effect == StreamStep.Effect.CHECKS) {
                throw new IllegalStateException("A step that only checks cannot write");
            }
            OutputStream result = outputGuard.call(() -> {
                OutputStream stream =
                        open == null ? new BufferedOutputStream(results.begin(current), BUFFER_SIZE) : open;
                open = stream;
                hasResult = true;
                return stream;
            });
            return new OutputStream() {
                @Override
                public void write(int value) throws IOException {
                    write(new byte[] {(byte) value}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    outputGuard.run(() -> {
                        if (!result.equals(open)) {
                            throw new IllegalStateException("The result has ended");
                        }
                        result.write(bytes, offset, length);
                    });
                }
            };
        }

        @Override
        public void nextResult() throws IOException {
            if (effect != StreamStep.Effect.SPLITS) {
                throw new IllegalStateException("Only a step that splits can have several results");
            }
            outputGuard.run(this::endResult);
            current = attributes;
        }

        @Override
        public void requireRoomFor(long bytes) throws IOException {
            outputGuard.run(() -> results.requireRoomFor(bytes));
        }

        @Override
        public void setName(String name) throws StepException {
            current = current.withName(name);
        }

        @Override
        public void setContentType(String type) {
            current = current.withContentType(type);
        }

        @Override
        public void setProperty(String key, @Nullable String value) throws StepException {
            current = current.withProperty(key, value);
        }

        void endResult() throws IOException {
            OutputStream ending = open;
            if (ending != null) {
                ending.flush();
                open = null;
                results.end(current);
            }
        }
    }
}
