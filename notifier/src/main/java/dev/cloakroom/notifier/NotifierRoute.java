package dev.cloakroom.notifier;

import dev.cloakroom.notifier.release.PayloadReleaser;
import dev.cloakroom.notifier.rule.NackRuleEngine;
import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.routes.jms.CamelSetup;
import dev.cloakroom.routes.jms.InternalMessageParser;
import dev.cloakroom.routes.jms.InternalQueue;
import dev.cloakroom.routes.jms.InternalQueueFactory;
import dev.cloakroom.routes.jms.Notification;
import dev.cloakroom.routes.jms.Publisher;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.jms.ReceivedMessage;
import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.routes.send.DeliveryCreator;
import dev.cloakroom.sql.Catalog;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.camel.builder.RouteBuilder;

/** The last route of a message. It consumes notifications and acts on them in one transaction. */
public final class NotifierRoute extends RouteBuilder {
    private static final int MAX_BATCH_SIZE = 100;

    private final InternalQueueFactory queues;
    private final Catalog catalog;
    private final NackRuleEngine rules;
    private final PayloadReleaser releaser;
    private final DeliveryCreator creator;
    private final Publisher publisher;
    private final MessageEventRecorder steps;
    private final Clock clock;

    public NotifierRoute(
            InternalQueueFactory queues,
            Catalog catalog,
            NackRuleEngine rules,
            PayloadReleaser releaser,
            DeliveryCreator creator,
            Publisher publisher,
            MessageEventRecorder steps,
            Clock clock) {
        this.queues = queues;
        this.catalog = catalog;
        this.rules = rules;
        this.releaser = releaser;
        this.creator = creator;
        this.publisher = publisher;
        this.steps = steps;
        this.clock = clock;
    }

    @Override
    public void configure() {
        InternalQueue queue = queues.queue(QueueAdmin.NOTIFIER, InternalMessageParser::notification);
        from(queue.endpoint(getContext(), 2))
                .routeId("notifier")
                .errorHandler(CamelSetup.rollbackErrorHandler())
                .transacted()
                .process(queues.batchAll(queue, MAX_BATCH_SIZE))
                .setBody(CamelSetup.batchStep(ReceivedMessage.class, this::lock))
                .setBody(CamelSetup.batchStep(Notification.class, this::applyRules))
                .setBody(CamelSetup.batchStep(Notification.class, this::release))
                .setBody(CamelSetup.batchStep(Notification.Data.class, this::unblockSuccessors))
                .process(CamelSetup.publishStep(publisher));
    }

    private List<Notification> lock(List<ReceivedMessage> messages) {
        List<Notification> notifications = messages.stream()
                .map(message -> message.content(Notification.class))
                .toList();
        catalog.claims()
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
        acks.forEach(ack -> steps.traceStep(ack.messageId(), "ACK", "Taken from outlet " + ack.outlet() + "."));
        catalog.deliveryStates()
                .confirmDelivered(
                        acks.stream().map(Notification.Data::deliveryId).toList());
        releaser.releaseIfUnclaimed(
                acks.stream().map(Notification.Data::messageId).toList());
        return settled.stream().map(Notification::data).toList();
    }

    private List<BrokerMessage> unblockSuccessors(List<Notification.Data> settled) {

        List<UUID> messages = settled.stream().map(Notification.Data::messageId).toList();
        creator.unblockKeysOf(messages);
        Set<UUID> ordered = catalog.deliveries().filterOrdered(messages);
        return settled.stream()
                .filter(each -> ordered.contains(each.messageId()))
                .flatMap(each ->
                        catalog.deliveryStates().unblockNext(each.messageId(), each.outlet(), clock.instant()).stream())
                .map(creator::firstPlaceholder)
                .toList();
    }
}
