package dev.cloakroom.notifier.ack;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DeliveryStateMachine;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.time.Clock;
import java.time.Duration;
import java.util.Enumeration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;
import org.jspecify.annotations.Nullable;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;

/**
 * Takes placeholders from an outlet's consumer queue, for callers that poll over HTTP. The broker gives each placeholder
 * to one of them, whichever node they ask.
 */
public final class PlaceholderPoller implements AutoCloseable {
    /** A placeholder whose payload is not requested within this time is published again. */
    static final Duration FETCH_TIMEOUT = Duration.ofSeconds(30);

    private static final long CHECK_INTERVAL_MILLIS = 500;
    private static final String PROPERTY_PREFIX = "prop_";

    private final JmsPoolConnectionFactory broker = new JmsPoolConnectionFactory();
    private final Supplier<OutletPolicies> policies;
    private final DeliveryStateMachine states;
    private final Clock clock;

    public PlaceholderPoller(
            ConnectionFactory broker, Catalog catalog, Supplier<OutletPolicies> policies, Clock clock) {
        this.broker.setConnectionFactory(broker);
        this.policies = policies;
        this.states = catalog.deliveryStates();
        this.clock = clock;
    }

    /**
     * Returns the next placeholder as JSON, or empty if none arrives within {@code wait}.
     *
     * @param ackTimeout a shorter ACK timeout than the outlet's, or null
     * @param check runs regularly, and throws to end the wait
     */
    public Optional<String> next(String outlet, Duration wait, @Nullable Duration ackTimeout, Runnable check) {
        OutletPolicy policy = policies.get().of(policies.get().require(outlet)).orElseThrow();
        if (policy.consumerQueue() == null) {
            throw new ProblemException(
                    ErrorCode.WRONG_STATE, "Outlet " + outlet + " is not of type queue, so it cannot be consumed.");
        }
        long deadline = System.nanoTime() + wait.toNanos();
        try (Connection connection = broker.createConnection();
                Session session = connection.createSession(Session.SESSION_TRANSACTED);
                MessageConsumer consumer =
                        session.createConsumer(ActiveMQDestination.createQueue(policy.consumerQueue()))) {
            connection.start();
            while (true) {
                long millis =
                        Math.min(CHECK_INTERVAL_MILLIS, TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime()));
                Message message = millis > 0 ? consumer.receive(millis) : consumer.receiveNoWait();
                check.run();
                if (message == null && millis <= 0) {
                    return Optional.empty();
                }
                if (message != null) {
                    // The catalog commits first. After a crash, the deadline that it records brings the placeholder
                    // back.
                    Optional<String> placeholder = handOut(session, message, ackTimeout);
                    session.commit();
                    if (placeholder.isPresent()) {
                        return placeholder;
                    }
                }
            }
        } catch (JMSException e) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, "The broker cannot be used now. Try again shortly.");
        }
    }

    @Override
    public void close() {
        broker.stop();
    }

    /** Returns empty for a message that is outdated, or is not a placeholder. */
    private Optional<String> handOut(Session session, Message message, @Nullable Duration wanted) throws JMSException {
        ObjectNode json;
        AttemptId attempt;
        try {
            attempt = AttemptId.parse(String.valueOf(message.getJMSCorrelationID()))
                    .orElseThrow(IllegalArgumentException::new);
            json = Json.read(String.valueOf(message.getBody(String.class)), ObjectNode.class);
        } catch (IllegalArgumentException | MessageFormatException e) {
            try (MessageProducer deadLetters =
                    session.createProducer(ActiveMQDestination.createQueue(QueueAdmin.DEAD_LETTERS))) {
                deadLetters.send(message);
            }
            return Optional.empty();
        }
        Duration configured = Duration.ofMillis(json.path("acktimeoutms").asLong());
        Duration ackTimeout = wanted != null && wanted.compareTo(configured) < 0 ? wanted : configured;
        json.put("acktimeoutms", Long.toString(ackTimeout.toMillis()));
        // A CloudEvent's attributes cannot be objects, so the properties are a string that contains JSON.
        json.put("properties", Json.write(properties(message)));
        return states.recordPoll(attempt, clock.instant().plus(FETCH_TIMEOUT), ackTimeout)
                ? Optional.of(Json.write(json))
                : Optional.empty();
    }

    private static Map<String, String> properties(Message message) throws JMSException {
        Map<String, String> properties = new TreeMap<>();
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
            String name = names.nextElement().toString();
            if (name.startsWith(PROPERTY_PREFIX)) {
                properties.put(name.substring(PROPERTY_PREFIX.length()), message.getStringProperty(name));
            }
        }
        return properties;
    }
}
