package dev.cloakroom.journal;

import dev.cloakroom.protocol.Event;
import java.io.IOException;
import java.util.List;

/** A destination to which a {@link JournalExporter} copies the journal. It is used by one thread only. */
public interface EventSink extends AutoCloseable {
    /**
     * Writes the events, and returns when the destination has them. It is also called regularly with an empty list.
     *
     * @param round an id for this call. It equals that of the previous call if the previous events were not recorded as
     *     written. Those events are then passed again, in this call or a later one
     */
    void write(List<Event> events, String round) throws IOException;

    @Override
    default void close() {}
}
