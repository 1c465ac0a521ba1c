package dev.cloakroom.camel;

import dev.cloakroom.client.Cloakroom;
import org.apache.camel.Consumer;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.support.DefaultEndpoint;

/** An inbox to send to, or a queue outlet to consume. */
public final class CloakroomEndpoint extends DefaultEndpoint {
    private final Cloakroom client;
    private final boolean isInbox;
    private final String name;
    private int concurrentConsumers = 1;

    CloakroomEndpoint(String uri, CloakroomComponent component, Cloakroom client, boolean isInbox, String name) {
        super(uri, component);
        this.client = client;
        this.isInbox = isInbox;
        this.name = name;
    }

    /** Sets how many deliveries a consumer processes at the same time. The default is 1. */
    public void setConcurrentConsumers(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("concurrentConsumers must be at least 1");
        }
        concurrentConsumers = count;
    }

    @Override
    public Producer createProducer() {
        if (!isInbox) {
            throw new IllegalArgumentException("A route cannot send to an outlet. Send to cloakroom:inbox:NAME");
        }
        return new InboxProducer(this, client, name);
    }

    @Override
    public Consumer createConsumer(Processor processor) throws Exception {
        if (isInbox) {
            throw new IllegalArgumentException("A route cannot consume an inbox. Consume cloakroom:outlet:NAME");
        }
        Consumer consumer = new OutletConsumer(this, processor, client, name, concurrentConsumers);
        configureConsumer(consumer);
        return consumer;
    }
}
