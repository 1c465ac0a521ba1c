package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.jms.CamelSetup;
import dev.cloakroom.routes.jms.Publisher;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;

/**
 * The receive route. It commits drafts together with their catalog records and placeholders. The drafts are written
 * before the route starts its transaction, because that takes as long as the sender does.
 */
public final class ReceiveRoute extends RouteBuilder {
    private static final String RECEIVE = "direct:receive";

    private final MessageCommitter committer;
    private final Publisher publisher;
    private final ProducerTemplate producer;

    /** Each store has its own commit group, so that a frozen store does not delay uploads to the others. */
    private final Map<String, GroupCommit<UploadOperation>> commitGroups = new ConcurrentHashMap<>();

    public ReceiveRoute(CamelContext camel, MessageCommitter committer, Publisher publisher) {
        super(camel);
        this.committer = committer;
        this.publisher = publisher;
        this.producer = camel.createProducerTemplate();
    }

    @Override
    public void configure() {
        from(RECEIVE)
                .routeId("receive")
                .errorHandler(CamelSetup.rollbackErrorHandler())
                .transacted()
                .setBody(CamelSetup.batchStep(UploadOperation.class, committer::routeToOutlets))
                .setBody(CamelSetup.step(MessageCommitter.NewMessages.class, committer::stage))
                .process(CamelSetup.publishStep(publisher));
    }

    /**
     * Writes an upload's drafts on the calling thread, and returns when the route has committed them.
     *
     * @param errorPrefix the start of the message of the {@link ProblemException} that reports a failure
     */
    void run(UploadOperation operation, String errorPrefix) {
        try {
            if (operation.write()) {
                commitWithOthers(operation);
            }
        } catch (IOException | RuntimeException | Error e) {
            throw ErrorClassifier.toProblem(errorPrefix, e);
        }
    }

    private void commitWithOthers(UploadOperation operation) {
        operation
                .commitGroup()
                .map(store -> commitGroups.computeIfAbsent(
                        store, first -> new GroupCommit<>(this::commit, Duration.ofMillis(500))))
                .ifPresentOrElse(group -> group.commit(operation), () -> commit(List.of(operation)));
    }

    private void commit(List<UploadOperation> group) {
        producer.sendBody(RECEIVE, group);
    }
}
