package dev.cloakroom.spi.step;

import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Takes the result of a step. A result has the name, the content type and the properties of the input, unless the step changes them. */
public interface StepOutput {
    /**
     * The result's bytes. A step that writes must call this, even if its result is empty. The stream is buffered, and fails
     * when the bytes exceed the inbox's {@code maxSize} or a quota. Set the name first, because that can save the node a copy.
     */
    OutputStream bytes() throws IOException;

    /** Ends the current result, if it has been started. The next calls describe another message. Only a step that splits may call this. */
    void nextResult() throws IOException;

    /** Fails at once if results of this total size would exceed the inbox's {@code maxSize}. */
    void requireRoomFor(long bytes) throws IOException;

    /** Changes the name. It throws if the text is not a valid file name. */
    void setName(String name) throws StepException;

    void setContentType(String contentType);

    /**
     * Sets a property, or removes it if the value is null. It throws if the value is too long, or has a NUL character.
     *
     * @param key lower-case ASCII letters, digits and {@code _}
     */
    void setProperty(String key, @Nullable String value) throws StepException;
}
