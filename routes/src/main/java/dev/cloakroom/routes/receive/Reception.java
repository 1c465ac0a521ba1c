package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.Publication;
import java.io.IOException;
import java.util.List;

/** One passage through the receive route. */
interface Reception {
    /** Writes drafts. That takes as long as the sender does, so no transaction is open. False if nothing is to commit. */
    boolean write() throws IOException;

    /** Records what was written, in the thread's transaction, and returns the placeholders to publish with it. */
    List<Publication> record() throws IOException;
}
