package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import dev.cloakroom.sql.payload.UploadMetadata;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One run of an inbox's step. The step cannot close the drafts' streams, hide their failures, or use them from another
 * thread after the run has ended.
 */
final class StepRun {
    private static final int BUFFER_SIZE = 64 * 1024;

    private final UploadMetadata metadata;
    private final InputStream input;
    private final OutputStream output;
    private final Guard inputGuard = new Guard();
    private final Guard outputGuard = new Guard();
    private volatile String contentType;
    private volatile boolean hasOutput;

    StepRun(UploadMetadata metadata, InputStream input, OutputStream output) {
        this.metadata = metadata;
        this.input = new BufferedInputStream(input);
        this.output = new BufferedOutputStream(output, BUFFER_SIZE);
        this.contentType = metadata.contentType();
    }

    /** Runs the step, and returns the metadata of its result. A failure of a draft is reported in place of the step's. */
    UploadMetadata apply(StreamStep step) throws IOException {
        try {
            try {
                step.apply(
                        new StepInput(
                                metadata.name(),
                                metadata.contentType(),
                                Collections.unmodifiableMap(metadata.properties()),
                                new GuardedInput()),
                        new GuardedOutput());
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
        // The input's checksum is verified at its last byte, which the step may not have read.
        IOUtils.consume(input);
        if (!hasOutput) {
            // An empty message would be committed in place of the sender's file.
            throw new ProblemException(
                    ErrorCode.INTERNAL_ERROR,
                    "A step wrote no result. It must call StepOutput.bytes(), and copy its input if it only checks it.");
        }
        output.flush();
        return metadata.withContentType(contentType);
    }

    /** Runs the calls on one stream until it is closed, and remembers their first failure. */
    private static final class Guard {
        private boolean isClosed;
        private boolean wasInterrupted;
        private @Nullable Exception failure;

        synchronized int call(IOSupplier<Integer> call) throws IOException {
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

    private final class GuardedInput extends InputStream {
        @Override
        public int read() throws IOException {
            return inputGuard.call(input::read);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            return inputGuard.call(() -> input.read(bytes, offset, length));
        }

        @Override
        public void close() {
            inputGuard.close();
        }
    }

    private final class GuardedOutput extends OutputStream implements StepOutput {
        @Override
        public OutputStream bytes() {
            hasOutput = true;
            return this;
        }

        @Override
        public void setContentType(String type) {
            if (!Inbox.isValidContentType(type)) {
                throw new IllegalArgumentException("A content type must be printable ASCII");
            }
            contentType = type;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            outputGuard.call(() -> {
                output.write(bytes, offset, length);
                return length;
            });
        }

        @Override
        public void close() {
            outputGuard.close();
        }
    }
}
