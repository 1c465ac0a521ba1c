package dev.cloakroom.notifier;

import dev.cloakroom.routes.BrokerMessage;
import dev.cloakroom.routes.CamelSetup;
import dev.cloakroom.routes.InternalMessages;
import dev.cloakroom.routes.InternalQueue;
import dev.cloakroom.routes.JmsBatcher;
import dev.cloakroom.routes.Notification;
import dev.cloakroom.routes.PublishRoute;
import dev.cloakroom.routes.QueueAdmin;
import dev.cloakroom.routes.ReceivedMessage;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.delivery.OrderingDao;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.camel.builder.RouteBuilder;

/** The last route of a message. It consumes notifications and acts on them in one transaction. */
public final class NotifierRoute extends RouteBuilder {
    private static final int MAX_BATCH_SIZE = 100;

    private final Services services;
    private final PayloadReleaser releaser;
    private final NackRuleEngine rules;

    public NotifierRoute(Services services, PayloadReleaser releaser, NackRuleEngine rules) {
        this.rules = rules;
        this.services = services;
        this.releaser = releaser;
    }

    @Override
    public void configure() {
        InternalQueue queue = new InternalQueue(QueueAdmin.NOTIFIER, InternalMessages::notification, services);
        from(queue.endpoint(getContext(), 2))
                .routeId("notifier")
                .errorHandler(CamelSetup.rollbackErrorHandler())
                .transacted()
                .process(JmsBatcher.forAllMessages(services.coordinator(), queue, MAX_BATCH_SIZE))
                .setBody(CamelSetup.batchStep(ReceivedMessage.class, this::lock))
                .setBody(CamelSetup.batchStep(Notification.class, this::applyRules))
                .setBody(CamelSetup.batchStep(Notification.class, this::release))
                .setBody(CamelSetup.batchStep(Notification.Data.class, this::advanceOrderedBatches))
                .to(PublishRoute.PUBLISH);
    }

    private List<Notification> lock(List<ReceivedMessage> messages) {
        List<Notification> notifications = messages.stream()
                .map(message -> message.content(Notification.class))
                .toList();
        services.catalog()
                .claims()
                .lock(notifications.stream()
                        .map(each -> each.data().messageId())
                        .toList());
        return notifications;
    }

    /** Applies the rules to the NACKs, and returns the other notifications. */
    private List<Notification> applyRules(List<Notification> notifications) {
        notifications.stream()
                .map(Notification::data)
                .filter(data -> data.error() != null)
                .forEach(rules::apply);
        return notifications.stream()
                .filter(each -> each.data().error() == null)
                .toList();
    }

    private List<Notification.Data> release(List<Notification> settled) {
        List<Notification.Data> acks = settled.stream()
                .filter(each -> each.type().equals(Notification.ACK))
                .map(Notification::data)
                .toList();
        acks.forEach(ack -> services.traceStep(ack.messageId(), "ACK", "Taken from outlet " + ack.outlet() + "."));
        services.catalog()
                .deliveries()
                .confirm(acks.stream().map(Notification.Data::deliveryId).toList());
        releaser.releaseIfUnclaimed(
                acks.stream().map(Notification.Data::messageId).toList());
        return settled.stream().map(Notification::data).toList();
    }

    private List<BrokerMessage> advanceOrderedBatches(List<Notification.Data> settled) {
        OrderingDao ordering = services.catalog().ordering();
        Set<UUID> ordered = ordering.filterOrdered(
                settled.stream().map(Notification.Data::messageId).toList());
        return settled.stream()
                .filter(each -> ordered.contains(each.messageId()))
                .flatMap(each -> ordering.unblockNext(each.messageId(), each.outlet(), services.now()).stream())
                .map(services::firstPlaceholder)
                .toList();
    }
}
