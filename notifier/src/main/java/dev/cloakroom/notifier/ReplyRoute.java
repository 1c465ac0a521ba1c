package dev.cloakroom.notifier;

import dev.cloakroom.routes.Camel;
import dev.cloakroom.routes.InternalQueue;
import dev.cloakroom.routes.Queues;
import dev.cloakroom.routes.ReceivedMessage;
import dev.cloakroom.routes.Refusal;
import dev.cloakroom.routes.Services;
import java.util.function.BiPredicate;
import org.apache.camel.builder.RouteBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes consumers' answers from the broker. */
public final class ReplyRoute extends RouteBuilder {
    /** The property in which the embedded broker names a reply's sender. */
    public static final String TOKEN = "cloakroomToken";

    private static final Logger LOG = LoggerFactory.getLogger(ReplyRoute.class);

    private final InternalQueue queue;
    private final Answers answers;
    private final BiPredicate<@Nullable String, String> speaksFor;

    /** It asks whether the user who has sent a reply speaks for an outlet. */
    public ReplyRoute(Services services, Answers answers, BiPredicate<@Nullable String, String> speaksFor) {
        this.queue = new InternalQueue(Queues.REPLIES, Reply::parse, services);
        this.speaksFor = speaksFor;
        this.answers = answers;
    }

    @Override
    public void configure() {
        from(queue.endpoint(getContext(), 2))
                .routeId("replies")
                .errorHandler(Camel.rollBackQuietly())
                .transacted()
                .process(exchange -> answer(ReceivedMessage.of(exchange).content(Reply.class)));
    }

    private void answer(Reply reply) {
        Refusal refusal = reply.refusal();
        if (answers.outletOf(reply.turn())
                .filter(outlet -> !speaksFor.test(reply.token(), outlet))
                .isPresent()) {
            LOG.warn("A reply is dropped. Its sender's token may not consume from that outlet");
        } else if (refusal == null) {
            answers.ack(reply.turn());
        } else {
            answers.nack(reply.turn(), refusal);
        }
    }
}
