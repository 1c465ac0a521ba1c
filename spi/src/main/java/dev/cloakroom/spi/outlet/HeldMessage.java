package dev.cloakroom.spi.outlet;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.UUID;

/**
 * A new message that commits together with a delivery, and then waits for an operator. It has the inbox, the sender and
 * the properties of the delivered message. If the attempt fails, it is deleted.
 */
public interface HeldMessage extends Closeable {
    UUID id();

    OutputStream output();

    /**
     * Ends the writing. The commit then adds the message, unless {@link #discard} is called first.
     *
     * @param description the text of its {@code received} event
     */
    void finish(String description) throws IOException;

    void discard();
}
