package dev.cloakroom.notifier;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.routes.BrokerRoutes;
import dev.cloakroom.routes.Camel;
import dev.cloakroom.routes.Notification;
import dev.cloakroom.routes.Publication;
import dev.cloakroom.routes.Queues;
import dev.cloakroom.routes.Services;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.builder.RouteBuilder;

/** The end of a message's way: taking a notification and acting on it commit together. */
public final class NotifierRoute extends RouteBuilder {
    private final Services services;
    private final Releases releases;
    private final Rules rules;

    public NotifierRoute(Services services, Releases releases, Rules rules) {
        this.rules = rules;
        this.services = services;
        this.releases = releases;
    }

    @Override
    public void configure() {
        from("jms:queue:" + Queues.NOTIFIER + "?concurrentConsumers=2")
                .routeId("notifier")
                .errorHandler(Camel.rollBackQuietly())
                .transacted()
                .to(BrokerRoutes.AWAIT_ORIGIN)
                .choice()
                .when(header("outcome").isEqualTo("nack"))
                .process(exchange -> rules.apply(data(exchange)))
                .otherwise()
                .process(this::release)
                .setBody(exchange -> nextInLine(data(exchange)))
                .to(BrokerRoutes.PUBLISH);
    }

    private void release(Exchange exchange) {
        if ("ack".equals(exchange.getMessage().getHeader("outcome"))) {
            Notification.Data ack = data(exchange);
            services.mention(ack.messageId(), "ACK", "Taken from outlet " + ack.outlet() + ".");
            releases.claimEnded(ack.messageId());
        }
    }

    private List<Publication> nextInLine(Notification.Data settled) {
        return services.catalog().lines().advance(settled.messageId(), settled.outlet(), services.now()).stream()
                .map(services::placeholder)
                .toList();
    }

    private static Notification.Data data(Exchange exchange) {
        return Json.read(requireNonNull(exchange.getMessage().getBody(String.class)), Notification.class)
                .data();
    }
}
