package dev.cloakroom.notifier.ack;

import dev.cloakroom.routes.jms.CamelSetup;
import dev.cloakroom.routes.jms.InternalQueue;
import dev.cloakroom.routes.jms.InternalQueueFactory;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.jms.ReceivedMessage;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.util.function.BiPredicate;
import org.apache.camel.builder.RouteBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Consumes the ACKs and NACKs that consumers send through the broker. */
public final class ConsumerReplyRoute extends RouteBuilder {
    /** The property in which the embedded broker names a reply's sender. */
    public static final String TOKEN_PROPERTY = "cloakroomToken";

    private static final Logger LOG = LoggerFactory.getLogger(ConsumerReplyRoute.class);

    private final InternalQueue queue;
    private final ConsumerAckService acks;
    private final BiPredicate<@Nullable String, String> mayConsume;

    /** {@code mayConsume} tests whether a token, given by its name, may consume from an outlet. */
    public ConsumerReplyRoute(
            InternalQueueFactory queues, ConsumerAckService acks, BiPredicate<@Nullable String, String> mayConsume) {
        this.queue = queues.queue(QueueAdmin.REPLIES, Reply::parse);
        this.mayConsume = mayConsume;
        this.acks = acks;
    }

    @Override
    public void configure() {
        from(queue.endpoint(getContext(), 2))
                .routeId("replies")
                .errorHandler(CamelSetup.rollbackErrorHandler())
                .transacted()
                .process(exchange -> answer(ReceivedMessage.of(exchange).content(Reply.class)));
    }

    private void answer(Reply reply) {
        DeliveryException failure = reply.failure();
        if (acks.outletOf(reply.attemptId())
                .filter(outlet -> !mayConsume.test(reply.token(), outlet))
                .isPresent()) {
            LOG.warn("A reply was dropped, because its sender's token may not consume from that outlet");
        } else if (failure == null) {
            acks.ack(reply.attemptId());
        } else {
            acks.nack(reply.attemptId(), failure);
        }
    }
}
