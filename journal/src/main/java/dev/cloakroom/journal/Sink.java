package dev.cloakroom.journal;

import dev.cloakroom.protocol.Event;
import java.io.IOException;
import java.util.List;

/** A place to which a {@link Follower} copies the journal. One thread uses it. */
public interface Sink extends AutoCloseable {
    /**
     * Returns once the events are there. It is also called with none, as time passes.
     *
     * @param round the same as in the call before, if that one's events have not been recorded as written. They then come
     *     again, in this call or a later one
     */
    void write(List<Event> events, String round) throws IOException;

    @Override
    default void close() {}
}
