package dev.cloakroom.spi.step;

import java.io.OutputStream;

/** Takes the result of a step. */
public interface StepOutput {
    /**
     * The result's bytes. A step must call this, even if its result is empty. The stream is buffered, and fails when the
     * bytes exceed the inbox's {@code maxSize} or a quota.
     */
    OutputStream bytes();

    /** Changes the content type. By default the result has that of the input. */
    void setContentType(String contentType);
}
