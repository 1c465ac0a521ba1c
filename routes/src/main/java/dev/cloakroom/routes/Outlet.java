package dev.cloakroom.routes;

import dev.cloakroom.sql.Deliveries.Attempt;
import java.io.IOException;
import java.io.InputStream;

/** A kind of destination. Implementations are thread-safe, and use memory that does not grow with a payload. */
public interface Outlet {
    /**
     * Streams a payload to the destination, in the thread's transaction. Whatever the destination can refuse is tried
     * here, since the commit that follows must not fail for its sake.
     *
     * @param payload fails before its last bytes if they are not those that were received; the caller closes it
     * @throws Refusal after removing all that it wrote, so that the transaction can commit the failure
     */
    Sent send(Attempt attempt, InputStream payload) throws Refusal;

    /** What an attempt has written, before the commit. */
    interface Sent {
        /** Takes it back as far as the destination allows, because the delivery was settled meanwhile. */
        void discard() throws IOException;
    }
}
