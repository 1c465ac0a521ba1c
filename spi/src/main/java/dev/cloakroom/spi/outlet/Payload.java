package dev.cloakroom.spi.outlet;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;

/** The staged bytes that one attempt delivers. It is valid until {@link Outlet#send} returns. */
public interface Payload {
    /**
     * Opens a stream from the first byte. It may be called more than once. The stream fails before its last bytes if the
     * payload is damaged. The node closes it, and reports its failure in place of the outlet's.
     */
    InputStream open() throws DeliveryException;

    /**
     * Verifies a large staged file faster than its stream can be read, and fails if it is damaged. Returns false if it has done nothing. An outlet that
     * takes the file itself must then read the stream to its end.
     */
    default boolean tryVerifyFile() throws DeliveryException, IOException {
        return false;
    }

    /** The staged file, if there is one and this delivery was its last claim when the attempt began. */
    Optional<Path> fileToHandOver();

    /** The JSON of a placeholder for this attempt, for an outlet that {@linkplain OutletDefinition#awaitsAck awaits an ACK}. */
    String placeholder();

    /** Starts a new message for the part of the payload that the destination rejects. The outlet must have no idle timeout. */
    HeldMessage newHeldMessage(String name) throws IOException;
}
