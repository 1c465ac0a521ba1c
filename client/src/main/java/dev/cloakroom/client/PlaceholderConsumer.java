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
 * Takes placeholders from a queue outlet's queue, one at a time, and answers each. Start several to work in parallel.
 * This is the only class that needs Jakarta Messaging on the class path.
 *
 * <pre>{@code
 * PlaceholderConsumer.start(connections, "orders", arrival -> load(arrival.payload()));
 * }</pre>
 */
public final class PlaceholderConsumer implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(PlaceholderConsumer.class.getName());
    private static final String PROPERTY = "prop_";
    private static final long PAUSE_MILLIS = 1_000;

    private final ConnectionFactory connections;
    private final String queue;
    private final Function<URI, Link> links;
    private final Handler handler;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Thread thread;
    private boolean failing;

    private PlaceholderConsumer(
            ConnectionFactory connections, String queue, Function<URI, Link> links, Handler handler) {
        this.links = links;
        this.connections = connections;
        this.queue = queue;
        this.handler = handler;
        this.thread = new Thread(this::run, "consumer of " + queue);
    }

    /** Your work on one payload. */
    public interface Handler {
        /**
         * Returning is the ACK, after which the node deletes the payload, so store what you need first. A {@link Nack}
         * is answered as it says, and any other exception as the transient {@code consumer-error}.
         */
        void handle(Arrival arrival) throws Exception;
    }

    /**
     * Starts a consumer on a thread of its own, which reconnects whenever the broker or the node is lost.
     *
     * @throws JMSException if it cannot consume from the queue now
     */
    public static PlaceholderConsumer start(ConnectionFactory connections, String queue, Handler handler)
            throws JMSException {
        return start(connections, queue, url -> new Link(url, Credentials.NONE), handler);
    }

    /** As the other, for a node that needs a token or has a private certificate. Its URL is its {@code http.publicUrl}. */
    public static PlaceholderConsumer start(
            ConnectionFactory connections, String queue, Cloakroom node, Handler handler) throws JMSException {
        return start(connections, queue, node::link, handler);
    }

    private static PlaceholderConsumer start(
            ConnectionFactory connections, String queue, Function<URI, Link> links, Handler handler)
            throws JMSException {
        try (Connection trial = connections.createConnection()) {
            Session session = trial.createSession(Session.CLIENT_ACKNOWLEDGE);
            session.createConsumer(session.createQueue(queue)).close();
        }
        PlaceholderConsumer consumer = new PlaceholderConsumer(connections, queue, links, handler);
        consumer.thread.start();
        return consumer;
    }

    /** Takes no more placeholders, and waits for the one in hand. An interrupt is passed on to that work. */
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
            } while (!closed.await(PAUSE_MILLIS, TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            timer.shutdownNow();
        }
    }

    /** A message stays with the broker until the node has its answer, and so does one that is no placeholder. */
    private void consume() {
        try (Connection connection = connections.createConnection()) {
            Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
            MessageConsumer placeholders = session.createConsumer(session.createQueue(queue));
            connection.start();
            while (closed.getCount() > 0) {
                Message message = placeholders.receive(PAUSE_MILLIS / 2);
                if (message != null) {
                    new Errand(String.valueOf(message.getBody(String.class)), links)
                            .run(properties(message), handler, timer);
                    message.acknowledge();
                }
                failing = false;
            }
        } catch (JMSException | IOException | RuntimeException e) {
            LOG.log(
                    failing ? Level.DEBUG : Level.WARNING,
                    "Consuming from {0} has failed, and will be tried again: {1}",
                    queue,
                    e);
            failing = true;
        }
    }

    private static Map<String, String> properties(Message message) throws JMSException {
        Map<String, String> properties = new TreeMap<>();
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
            String name = names.nextElement().toString();
            if (name.startsWith(PROPERTY)) {
                properties.put(name.substring(PROPERTY.length()), message.getStringProperty(name));
            }
        }
        return Collections.unmodifiableMap(properties);
    }
}
