package dev.cloakroom.spi.outlet;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;

/** The staged bytes that one attempt delivers. It is valid until {@link Outlet#send} returns. */
public interface Payload {
    /**
     * Opens a stream from the first byte. It may be called more than once. The stream fails before its last bytes if the
     * payload is damaged. The node closes it, and reports its failure in place of the outlet's.
     */
    InputStream open() throws DeliveryException;

    /** Fails as {@link #open} and its stream would if the payload is damaged. It is faster than reading that stream. */
    default void verify() throws DeliveryException, IOException {
        open().transferTo(OutputStream.nullOutputStream());
    }

    /** The staged file, if there is one and this delivery was its last claim when the attempt began. */
    Optional<Path> fileToHandOver();

    /** The JSON of a placeholder for this attempt, for an outlet that {@linkplain OutletDefinition#awaitsAck awaits an ACK}. */
    String placeholder();

    /** Starts a new message for the part of the payload that the destination rejects. The outlet must have no idle timeout. */
    HeldMessage newHeldMessage(String name) throws IOException;
}
