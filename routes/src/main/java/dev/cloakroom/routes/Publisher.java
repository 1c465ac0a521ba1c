package dev.cloakroom.routes;

import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;

/** Publishes in the thread's transaction, for work that does not come down a route. */
public final class Publisher {
    private final ProducerTemplate template;

    public Publisher(CamelContext camel) {
        this.template = camel.createProducerTemplate();
    }

    public void publish(List<Publication> publications) {
        template.sendBody(PublishRoute.PUBLISH, publications);
    }
}
