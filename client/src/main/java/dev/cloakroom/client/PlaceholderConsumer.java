package dev.cloakroom.client;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.URI;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Consumes placeholders from the JMS queue of a queue outlet. For each placeholder, it passes the payload to your
 * {@link Handler} and sends the ACK or NACK to the node. A consumer handles one placeholder at a time, so start several
 * to work in parallel.
 *
 * <p>This is the only class of the client that needs Jakarta Messaging on the class path.
 *
 * <pre>{@code
 * PlaceholderConsumer.start(connectionFactory, "orders", arrival -> load(arrival.payload()));
 * }</pre>
 */
public final class PlaceholderConsumer implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(PlaceholderConsumer.class.getName());
    private static final String PROPERTY_PREFIX = "prop_";
    private static final long RECONNECT_DELAY_MILLIS = 1_000;

    private final ConnectionFactory connectionFactory;
    private final String queue;
    private final Function<URI, HttpEndpoint> endpoints;
    private final Handler handler;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Thread thread;
    private boolean failing;

    private PlaceholderConsumer(
            ConnectionFactory connectionFactory, String queue, Function<URI, HttpEndpoint> endpoints, Handler handler) {
        this.endpoints = endpoints;
        this.connectionFactory = connectionFactory;
        this.queue = queue;
        this.handler = handler;
        this.thread = new Thread(this::run, "consumer of " + queue);
    }

    /** Your code that processes a payload. */
    public interface Handler {
        /**
         * Processes one delivery. Returning normally sends the ACK. The node may then delete the payload, so store what
         * you need before you return.
         *
         * @throws Nack to send a NACK with your own code and category
         * @throws Exception any other exception sends a transient NACK with the code {@code consumer-error}
         */
        void handle(Arrival arrival) throws Exception;
    }

    /**
     * Starts a consumer on its own thread. It reconnects automatically if the broker or the node becomes unavailable.
     *
     * @throws JMSException if the first connection fails, or the broker does not allow consuming from the queue
     */
    public static PlaceholderConsumer start(ConnectionFactory connectionFactory, String queue, Handler handler)
            throws JMSException {
        return start(connectionFactory, queue, url -> new HttpEndpoint(url, Credentials.NONE), handler);
    }

    /**
     * Starts a consumer for a node that requires a token or uses a private certificate authority. Otherwise it works
     * like {@link #start(ConnectionFactory, String, Handler)}.
     *
     * @param node a client with the token and the trusted certificates. Its URL must be the node's {@code
     *     http.publicUrl}
     */
    public static PlaceholderConsumer start(
            ConnectionFactory connectionFactory, String queue, Cloakroom node, Handler handler) throws JMSException {
        return start(connectionFactory, queue, node::endpoint, handler);
    }

    private static PlaceholderConsumer start(
            ConnectionFactory connectionFactory, String queue, Function<URI, HttpEndpoint> endpoints, Handler handler)
            throws JMSException {
        try (Connection testConnection = connectionFactory.createConnection()) {
            Session session = testConnection.createSession(Session.CLIENT_ACKNOWLEDGE);
            session.createConsumer(session.createQueue(queue)).close();
        }
        PlaceholderConsumer consumer = new PlaceholderConsumer(connectionFactory, queue, endpoints, handler);
        consumer.thread.start();
        return consumer;
    }

    /**
     * Stops the consumer, and waits until the current placeholder has been processed. If the calling thread is
     * interrupted while it waits, the consumer's thread is interrupted too.
     */
    @Override
    public void close() {
        closed.countDown();
        try {
            if (!Thread.currentThread().equals(thread)) {
                thread.join();
            }
        } catch (InterruptedException e) {
            thread.interrupt();
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try {
            do {
                consume();
            } while (!closed.await(RECONNECT_DELAY_MILLIS, TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            timer.shutdownNow();
        }
    }

    /**
     * Consumes until the consumer is closed or an error occurs. A JMS message is acknowledged only after its
     * placeholder has been processed. A message that is not a placeholder is never acknowledged.
     */
    private void consume() {
        try (Connection connection = connectionFactory.createConnection()) {
            Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
            MessageConsumer placeholders = session.createConsumer(session.createQueue(queue));
            connection.start();
            while (closed.getCount() > 0) {
                Message message = placeholders.receive(RECONNECT_DELAY_MILLIS / 2);
                if (message != null) {
                    new PlaceholderProcessor(
                                    String.valueOf(message.getBody(String.class)), endpoints, RetryClock.SYSTEM)
                            .run(properties(message), handler, timer);
                    message.acknowledge();
                }
                failing = false;
            }
        } catch (JMSException | IOException | RuntimeException e) {
            LOG.log(
                    failing ? Level.DEBUG : Level.WARNING,
                    "Consuming from {0} failed and will be retried: {1}",
                    queue,
                    e);
            failing = true;
        }
    }

    private static Map<String, String> properties(Message message) throws JMSException {
        Map<String, String> properties = new TreeMap<>();
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
            String name = names.nextElement().toString();
            if (name.startsWith(PROPERTY_PREFIX)) {
                properties.put(name.substring(PROPERTY_PREFIX.length()), message.getStringProperty(name));
            }
        }
        return Collections.unmodifiableMap(properties);
    }
}
