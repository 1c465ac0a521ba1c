package dev.cloakroom.contracts;

import dev.cloakroom.spi.step.StepOutput;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link StepOutput} in memory. */
public class TestStepOutput implements StepOutput {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private @Nullable String contentType;

    /** Returns what the step has written. */
    public byte[] result() {
        return bytes.toByteArray();
    }

    /** Returns empty if the step has not changed the content type. */
    public Optional<String> contentType() {
        return Optional.ofNullable(contentType);
    }

    @Override
    public OutputStream bytes() {
        return bytes;
    }

    @Override
    public void setContentType(String contentType) {
        this.contentType = contentType;
    }
}
