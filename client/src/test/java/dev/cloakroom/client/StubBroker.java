package dev.cloakroom.client;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.TextMessage;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** One JMS queue of text messages. It implements only what {@link PlaceholderConsumer} calls, and never redelivers. */
final class StubBroker {
    /** For each message that was taken: {@code acknowledged}, or {@code kept} if its connection was closed first. */
    private final BlockingQueue<String> outcomes = new LinkedBlockingQueue<>();

    private final BlockingQueue<String> waiting = new LinkedBlockingQueue<>();
    private volatile String current;

    /** Adds a message, and waits for its outcome. */
    String deliver(String text) throws InterruptedException {
        waiting.add(text);
        return outcomes.poll(60, TimeUnit.SECONDS);
    }

    ConnectionFactory connections() {
        return stub(ConnectionFactory.class);
    }

    private <T> T stub(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> switch (method.getName()) {
                    case "createConnection", "createSession", "createQueue", "createConsumer" ->
                        stub(method.getReturnType());
                    case "receive" -> receive();
                    case "getBody" -> current;
                    case "getPropertyNames" -> Collections.enumeration(List.of("prop_region", "size"));
                    case "getStringProperty" -> "eu";
                    case "acknowledge" -> finish("acknowledged");
                    case "close" -> finish("kept");
                    case "start" -> null;
                    default -> throw new UnsupportedOperationException(method.getName());
                }));
    }

    private TextMessage receive() throws InterruptedException {
        current = waiting.poll(10, TimeUnit.MILLISECONDS);
        return current == null ? null : stub(TextMessage.class);
    }

    private Void finish(String outcome) {
        if (current != null) {
            current = null;
            outcomes.add(outcome);
        }
        return null;
    }
}
