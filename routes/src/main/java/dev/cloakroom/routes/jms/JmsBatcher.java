package dev.cloakroom.routes.jms;

import dev.cloakroom.xa.XaCoordinator;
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
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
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
 * Batches the messages of a queue into one transaction. After the first message it takes those that are ready, and
 * never waits to fill a batch. The exchange body becomes a list of {@link ReceivedMessage}s.
 *
 * <p>XA branches commit one after another, and one can be left to recovery. So each message names the transaction that
 * published it, and is passed on only after all branches of that transaction have committed. No route sees a
 * placeholder before its payload, or an ACK before its file.
 */
final class JmsBatcher implements Processor {
    /** The property that marks a message as small enough to share a transaction without delaying others. */
    static final String BATCHABLE_PROPERTY = "cloakroomQuick";

    /**
     * How long batching is off after a rollback. It exceeds the broker's redelivery delay, so that a message that fails
     * again fails alone.
     */
    private static final Duration UNBATCHED_PERIOD = Duration.ofSeconds(3);

    /**
     * Batches run one at a time, which makes them larger. After waiting this long for a slow batch, the next one runs
     * in parallel.
     */
    private static final Duration BATCH_WAIT_TIMEOUT = Duration.ofMillis(100);

    /** The approximate size that the broker counts for one message. */
    private static final int BYTES_PER_MESSAGE = 512;

    private final XaCoordinator coordinator;
    private final InternalQueue queue;
    private final IntSupplier batchSizes;
    private final @Nullable String selector;
    private final Semaphore batchPermit = new Semaphore(1, true);
    private final LongSupplier ticker;
    private volatile long unbatchedUntil;

    /** If there is a selector, only the messages that have the property of that name are batched. */
    JmsBatcher(
            XaCoordinator coordinator,
            InternalQueue queue,
            IntSupplier batchSizes,
            @Nullable String selector,
            LongSupplier ticker) {
        this.coordinator = coordinator;
        this.queue = queue;
        this.batchSizes = batchSizes;
        this.selector = selector;
        this.ticker = ticker;
        this.unbatchedUntil = ticker.getAsLong();
    }

    @Override
    public void process(Exchange exchange) throws JMSException, ActiveMQException, SQLException, InterruptedException {
        JmsMessage in = (JmsMessage) exchange.getMessage();
        ReceivedMessage first = ReceivedMessage.of(exchange);
        coordinator.afterRollback(() -> unbatchedUntil = ticker.getAsLong() + UNBATCHED_PERIOD.toNanos());
        List<ReceivedMessage> batch = new ArrayList<>(List.of(first));
        int maxBatchSize = batchSizes.getAsInt();
        if (maxBatchSize > 1
                && !first.isAlone()
                && ticker.getAsLong() - unbatchedUntil >= 0
                && (selector == null || first.hasFlag(selector))) {
            if (batchPermit.tryAcquire(BATCH_WAIT_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                coordinator.afterCompletion(batchPermit::release);
            }
            fillBatch(in.getJmsSession(), batch, maxBatchSize);
        }
        Set<String> transactionIds = new HashSet<>();
        for (ReceivedMessage message : batch) {
            String transactionId = message.transactionId();
            // A redelivered message is at the head of its queue. Waiting for it again would block the others.
            if (transactionIds.add(transactionId)
                    && !(message.isRedelivered()
                            ? coordinator.isComplete(transactionId)
                            : coordinator.awaitCompletion(transactionId))) {
                throw new IllegalStateException(
                        "A message waits until recovery has completed transaction " + transactionId);
            }
        }
        in.setBody(batch);
    }

    /**
     * Uses Artemis's core API, since JMS cannot enable prefetch for a single consumer. Prefetched messages that are
     * left over return to the queue, and their delivery count does not change.
     */
    private void fillBatch(Session jms, List<ReceivedMessage> batch, int maxBatchSize)
            throws JMSException, ActiveMQException {
        ClientSession session = InternalQueue.coreSession(jms);
        try (ClientConsumer consumer = session.createConsumer(
                SimpleString.of(queue.name()),
                SimpleString.of(selector),
                maxBatchSize * BYTES_PER_MESSAGE,
                -1,
                false)) {
            for (int taken = 1; taken < maxBatchSize; taken++) {
                ClientMessage next = consumer.receiveImmediate();
                if (next == null) {
                    return;
                }
                queue.accept(session, next, false).ifPresent(batch::add);
            }
        }
    }
}
