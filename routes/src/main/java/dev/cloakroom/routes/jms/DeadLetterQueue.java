package dev.cloakroom.routes.jms;

import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import dev.cloakroom.xa.XaCoordinator;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientProducer;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.core.client.impl.ClientMessageInternal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps copies of invalid messages, and reports each in the log and the journal. The broker's own dead-letter address
 * is no use here: it counts rollbacks, and so would also take valid messages during an outage of the database.
 */
final class DeadLetterQueue {
    static final String QUEUE_PROPERTY = "cloakroomQueue";
    static final String REASON_PROPERTY = "cloakroomReason";

    private static final Logger LOG = LoggerFactory.getLogger(DeadLetterQueue.class);

    /** Artemis's client refuses to send much more than this with a large body. */
    private static final int MAX_PROPERTY_BYTES = 64 * 1024;

    /** Properties with this prefix would make the broker delay, group, decompress or drop the copy. */
    private static final String BROKER_PROPERTY_PREFIX = "_AMQ";

    private final XaCoordinator coordinator;
    private final EventDao events;
    private final Clock clock;

    DeadLetterQueue(XaCoordinator coordinator, EventDao events, Clock clock) {
        this.coordinator = coordinator;
        this.events = events;
        this.clock = clock;
    }

    /** Must be called in a transaction that the session has joined. */
    void add(ClientSession session, ClientMessage message, String queue, String reason) throws ActiveMQException {
        ClientMessage copy = session.createMessage(message.getType(), true);
        if (((ClientMessageInternal) message).getProperties().getEncodeSize() <= MAX_PROPERTY_BYTES) {
            for (SimpleString name : message.getPropertyNames()) {
                if (!name.toString().startsWith(BROKER_PROPERTY_PREFIX)) {
                    copy.putObjectProperty(name, message.getObjectProperty(name));
                }
            }
        }
        copy.putStringProperty(QUEUE_PROPERTY, queue).putStringProperty(REASON_PROPERTY, reason);
        try (ClientProducer producer = session.createProducer(QueueAdmin.DEAD_LETTERS)) {
            if (message.isLargeMessage()) {
                sendLarge(message, copy, producer);
            } else {
                copy.getBodyBuffer().writeBytes(message.getDataBuffer().byteBuf(), 0, message.getBodySize());
                producer.send(copy);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        report("An invalid message was moved from " + queue + " to " + QueueAdmin.DEAD_LETTERS + ". " + reason
                + ". Find out who sent it, and run cloakroom check to see whether a delivery is affected.");
    }

    /** Copies the body through a temporary file, so that it is never fully in memory. */
    private static void sendLarge(ClientMessage message, ClientMessage copy, ClientProducer producer)
            throws IOException, ActiveMQException {
        Path file = Files.createTempFile("cloakroom-dead-letter", null);
        try {
            try (OutputStream out = Files.newOutputStream(file)) {
                message.saveToOutputStream(out);
            } catch (ActiveMQException e) {
                // The client decompresses a compressed body. If that body is damaged, the copy keeps the readable part.
                if (!message.containsProperty(ClientMessage.HDR_LARGE_COMPRESSED)) {
                    throw e;
                }
            }
            try (InputStream in = Files.newInputStream(file)) {
                producer.send(copy.setBodyInputStream(in));
            }
        } finally {
            Files.delete(file);
        }
    }

    private void report(String text) {
        events.add(List.of(new JournalEntry(JournalTopics.NODE, "error", text)
                .time(clock.instant())
                .step("dead-letter")));
        coordinator.afterCommit(() -> LOG.error("{}", text));
    }
}
