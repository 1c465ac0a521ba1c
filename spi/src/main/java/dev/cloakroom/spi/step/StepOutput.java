package dev.cloakroom.spi.step;

import java.io.OutputStream;

/** Takes the result of a step. */
public interface StepOutput {
    /** The result's bytes. The stream is buffered, and fails when they exceed the inbox's {@code maxSize} or a quota. */
    OutputStream bytes();

    /** Changes the content type. By default the result has that of the input. */
    void setContentType(String contentType);
}
