package dev.cloakroom.routes;

import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;

/** Publishes messages in the current transaction, for code that does not run in a Camel route. */
public final class Publisher {
    private final ProducerTemplate template;

    public Publisher(CamelContext camel) {
        this.template = camel.createProducerTemplate();
    }

    public void publish(List<BrokerMessage> messages) {
        template.sendBody(PublishRoute.PUBLISH, messages);
    }
}
