package dev.cloakroom.routes;

import dev.cloakroom.xa.Coordinator;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.component.jms.JmsMessage;
import org.jspecify.annotations.Nullable;

/**
 * Group commit for a route that starts at a queue: the message that has begun a transaction is joined by those that are
 * ready. Nothing waits for company. The body becomes a list of {@link ReceivedMessage}s.
 *
 * <p>Branches commit one after another, and one can be left to recovery. So a message names the transaction that
 * published it, and passes only once that has committed everywhere. No route sees a placeholder before its payload, or an
 * ACK before its file.
 */
public final class Company implements Processor {
    /** The property of a message that takes too little work to keep others waiting. */
    static final String QUICK = "cloakroomQuick";

    /** Longer than the broker's pause before a redelivery, so that a message that fails then fails alone. */
    private static final Duration SOLITUDE = Duration.ofSeconds(3);

    /** Groups go one at a time, which makes them larger. Behind a slow one, the next goes beside it after this. */
    private static final Duration PATIENCE = Duration.ofMillis(100);

    /** About what the broker counts for one message. */
    private static final int BYTES = 512;

    private final Coordinator coordinator;
    private final InternalQueue queue;
    private final int most;
    private final @Nullable String selector;
    private final Semaphore lane = new Semaphore(1, true);
    private volatile long aloneUntil = System.nanoTime();

    private Company(Coordinator coordinator, InternalQueue queue, int most, @Nullable String selector) {
        this.coordinator = coordinator;
        this.queue = queue;
        this.most = most;
        this.selector = selector;
    }

    public static Company ofAny(Coordinator coordinator, InternalQueue queue, int most) {
        return new Company(coordinator, queue, most, null);
    }

    static Company ofQuick(Coordinator coordinator, InternalQueue queue, int most) {
        return new Company(coordinator, queue, most, QUICK);
    }

    @Override
    public void process(Exchange exchange) throws JMSException, ActiveMQException, SQLException, InterruptedException {
        JmsMessage in = (JmsMessage) exchange.getMessage();
        ReceivedMessage first = ReceivedMessage.of(exchange);
        coordinator.afterRollback(() -> aloneUntil = System.nanoTime() + SOLITUDE.toNanos());
        List<ReceivedMessage> group = new ArrayList<>(List.of(first));
        if (most > 1 && System.nanoTime() - aloneUntil >= 0 && (selector == null || first.hasFlag(selector))) {
            if (lane.tryAcquire(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
                coordinator.afterCompletion(lane::release);
            }
            gather(in.getJmsSession(), group);
        }
        Set<String> origins = new HashSet<>();
        for (ReceivedMessage message : group) {
            String origin = message.origin();
            // One that has waited before comes back at the head of its queue, and must not keep the others waiting.
            if (origins.add(origin)
                    && !(message.isRedelivered()
                            ? coordinator.isComplete(origin)
                            : coordinator.awaitCompletion(origin))) {
                throw new IllegalStateException("A message waits until recovery has completed transaction " + origin);
            }
        }
        in.setBody(group);
    }

    /** Through Artemis's own API, since JMS cannot have one consumer read ahead. What that leaves goes back uncounted. */
    private void gather(Session jms, List<ReceivedMessage> group) throws JMSException, ActiveMQException {
        ClientSession session = InternalQueue.coreSession(jms);
        try (ClientConsumer others = session.createConsumer(
                SimpleString.of(queue.name()), SimpleString.of(selector), most * BYTES, -1, false)) {
            for (int taken = 1; taken < most; taken++) {
                ClientMessage next = others.receiveImmediate();
                if (next == null) {
                    return;
                }
                queue.accept(session, next).ifPresent(group::add);
            }
        }
    }
}
