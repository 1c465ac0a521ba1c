package dev.cloakroom.routes.jms;

import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.camel.Processor;

/** Creates the parts with which a route consumes one of the node's queues. */
public final class InternalQueueFactory {
    private final XaCoordinator coordinator;
    private final LongSupplier ticker;
    private final DeadLetterQueue deadLetters;

    public InternalQueueFactory(XaCoordinator coordinator, EventDao events, Clock clock, LongSupplier ticker) {
        this.coordinator = coordinator;
        this.ticker = ticker;
        this.deadLetters = new DeadLetterQueue(coordinator, events, clock);
    }

    /** The parser must do no I/O, because any exception from it marks the message as invalid. */
    public InternalQueue queue(String name, Function<ClientMessage, Object> parser) {
        return new InternalQueue(name, parser, deadLetters);
    }

    /** Returns a route step that takes more messages from the queue. The body becomes a list of {@link ReceivedMessage}s. */
    public Processor batchAll(InternalQueue queue, int maxBatchSize) {
        return new JmsBatcher(coordinator, queue, () -> maxBatchSize, null, ticker);
    }

    /** Like {@link #batchAll}, but only the placeholders of small payloads share a batch. */
    public Processor batchSmall(InternalQueue queue, IntSupplier maxBatchSize) {
        return new JmsBatcher(coordinator, queue, maxBatchSize, JmsBatcher.BATCHABLE_PROPERTY, ticker);
    }
}
