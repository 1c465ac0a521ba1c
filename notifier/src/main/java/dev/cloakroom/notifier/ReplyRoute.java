package dev.cloakroom.notifier;

import dev.cloakroom.routes.Camel;
import dev.cloakroom.routes.Queues;
import dev.cloakroom.routes.Refusal;
import dev.cloakroom.sql.Turn;
import jakarta.jms.JMSException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.apache.camel.Message;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsMessage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes consumers' answers from the broker. One that cannot be understood must not come back for ever. */
public final class ReplyRoute extends RouteBuilder {
    /** The property in which the embedded broker names a reply's sender. */
    public static final String TOKEN = "cloakroomToken";

    private static final Logger LOG = LoggerFactory.getLogger(ReplyRoute.class);

    private final Answers answers;

    private final BiPredicate<@Nullable String, String> speaksFor;

    /** It asks whether the user who has sent a reply speaks for an outlet. */
    public ReplyRoute(Answers answers, BiPredicate<@Nullable String, String> speaksFor) {
        this.speaksFor = speaksFor;
        this.answers = answers;
    }

    @Override
    public void configure() {
        // A stranger's body is never read, since it could be a serialized object. Artemis's client would load a large
        // one all the same, so a reply that an external broker has let in with one stays on its queue.
        from("jms:queue:" + Queues.REPLIES
                        + "?concurrentConsumers=2&mapJmsMessage=false&selector=_AMQ_LARGE_SIZE IS NULL")
                .routeId("replies")
                .errorHandler(Camel.rollBackQuietly())
                .transacted()
                .process(exchange -> answer((JmsMessage) exchange.getMessage()));
    }

    private void answer(JmsMessage reply) throws JMSException {
        // Not from Camel's headers, where a property of the sender's own, in another case, could replace it.
        String token = reply.getJmsMessage().getStringProperty(TOKEN);
        Optional<Turn> turn = Turn.parse(String.valueOf(text(reply, "JMSCorrelationID")));
        String outcome = text(reply, "outcome");
        if (turn.flatMap(answers::outletOf)
                .filter(outlet -> !speaksFor.test(token, outlet))
                .isPresent()) {
            LOG.warn("A reply is dropped. Its sender's token may not consume from that outlet");
        } else if (turn.isPresent() && "ack".equalsIgnoreCase(outcome)) {
            answers.ack(turn.get());
        } else if (turn.isPresent() && "nack".equalsIgnoreCase(outcome)) {
            answers.nack(turn.get(), refusal(reply));
        } else {
            LOG.warn(
                    "A reply is dropped. It needs its placeholder's correlation id, and the property outcome = ack or nack");
        }
    }

    private static Refusal refusal(Message reply) {
        try {
            return new Objection(text(reply, "code"), text(reply, "category"), text(reply, "description")).refusal();
        } catch (IllegalArgumentException e) {
            return Refusal.forNow(Objection.PLAIN_CODE, "The consumer's NACK is malformed. " + e.getMessage());
        }
    }

    private static @Nullable String text(Message reply, String header) {
        return Objects.toString(reply.getHeader(header), null);
    }
}
