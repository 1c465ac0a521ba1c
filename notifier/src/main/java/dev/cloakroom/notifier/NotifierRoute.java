package dev.cloakroom.notifier;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.routes.BrokerRoutes;
import dev.cloakroom.routes.Camel;
import dev.cloakroom.routes.Notification;
import dev.cloakroom.routes.Queues;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.Step;
import org.apache.camel.builder.RouteBuilder;

/** The end of a message's way: taking a notification and acting on it commit together. */
public final class NotifierRoute extends RouteBuilder {
    private final Services services;
    private final Releases releases;

    public NotifierRoute(Services services, Releases releases) {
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
                .setBody(Camel.step(
                        String.class,
                        json -> Json.read(json, Notification.class).data()))
                .process()
                .body(Notification.Data.class, this::acknowledged);
    }

    private void acknowledged(Notification.Data ack) {
        services.steps().accept(new Step(Step.Kind.ACK, ack.messageId(), "from outlet " + ack.outlet()));
        releases.claimEnded(ack.messageId());
    }
}
