package dev.cloakroom.notifier;

import dev.cloakroom.routes.Camel;
import dev.cloakroom.routes.Company;
import dev.cloakroom.routes.InternalMessages;
import dev.cloakroom.routes.InternalQueue;
import dev.cloakroom.routes.Notification;
import dev.cloakroom.routes.Publication;
import dev.cloakroom.routes.PublishRoute;
import dev.cloakroom.routes.Queues;
import dev.cloakroom.routes.ReceivedMessage;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Lines;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.camel.builder.RouteBuilder;

/** The end of a message's way: taking notifications and acting on them commit together. */
public final class NotifierRoute extends RouteBuilder {
    private static final int MOST_TOGETHER = 100;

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
        InternalQueue queue = new InternalQueue(Queues.NOTIFIER, InternalMessages::notification, services);
        from(queue.endpoint(getContext(), 2))
                .routeId("notifier")
                .errorHandler(Camel.rollBackQuietly())
                .transacted()
                .process(Company.ofAny(services.coordinator(), queue, MOST_TOGETHER))
                .setBody(Camel.steps(ReceivedMessage.class, this::lock))
                .setBody(Camel.steps(Notification.class, this::applyRules))
                .setBody(Camel.steps(Notification.class, this::release))
                .setBody(Camel.steps(Notification.Data.class, this::nextInLine))
                .to(PublishRoute.PUBLISH);
    }

    private List<Notification> lock(List<ReceivedMessage> messages) {
        List<Notification> all = messages.stream()
                .map(message -> message.content(Notification.class))
                .toList();
        services.catalog()
                .claims()
                .lock(all.stream().map(one -> one.data().messageId()).toList());
        return all;
    }

    /** Returns those that are no NACKs. */
    private List<Notification> applyRules(List<Notification> all) {
        all.stream()
                .map(Notification::data)
                .filter(data -> data.error() != null)
                .forEach(rules::apply);
        return all.stream().filter(one -> one.data().error() == null).toList();
    }

    private List<Notification.Data> release(List<Notification> settled) {
        List<Notification.Data> acks = settled.stream()
                .filter(one -> one.type().equals(Notification.ACK))
                .map(Notification::data)
                .toList();
        acks.forEach(ack -> services.mention(ack.messageId(), "ACK", "Taken from outlet " + ack.outlet() + "."));
        services.catalog()
                .deliveries()
                .confirm(acks.stream().map(Notification.Data::deliveryId).toList());
        releases.claimsEnded(acks.stream().map(Notification.Data::messageId).toList());
        return settled.stream().map(Notification::data).toList();
    }

    private List<Publication> nextInLine(List<Notification.Data> settled) {
        Lines lines = services.catalog().lines();
        Set<UUID> inLine =
                lines.among(settled.stream().map(Notification.Data::messageId).toList());
        return settled.stream()
                .filter(one -> inLine.contains(one.messageId()))
                .flatMap(one -> lines.advance(one.messageId(), one.outlet(), services.now()).stream())
                .map(services::placeholder)
                .toList();
    }
}
