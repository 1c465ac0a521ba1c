package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.CamelSetup;
import dev.cloakroom.routes.ErrorClassifier;
import dev.cloakroom.routes.PublishRoute;
import dev.cloakroom.routes.Services;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.CamelContext;
import org.apache.camel.CamelExecutionException;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;

/** The receive route. It writes drafts, and then commits them together with their catalog records and placeholders. */
public final class ReceiveRoute extends RouteBuilder {
    private static final String RECEIVE = "direct:receive";
    private static final String COMMIT = "direct:commit";

    private final ProducerTemplate producer;

    private final Services services;
    /** Each store has its own commit group, so that a frozen store does not delay uploads to the others. */
    private final Map<String, GroupCommit<UploadOperation>> commitGroups = new ConcurrentHashMap<>();

    public ReceiveRoute(CamelContext camel, Services services) {
        super(camel);
        this.producer = camel.createProducerTemplate();
        this.services = services;
    }

    @Override
    public void configure() {
        errorHandler(noErrorHandler());

        from(RECEIVE)
                .routeId("receive")
                .setBody(CamelSetup.step(UploadOperation.class, operation -> operation.write() ? operation : null))
                .filter(body().isNotNull())
                .process()
                .body(UploadOperation.class, this::commitWithOthers);

        from(COMMIT)
                .routeId("commit")
                .errorHandler(CamelSetup.rollbackErrorHandler())
                .transacted()
                .setBody(CamelSetup.batchStep(
                        UploadOperation.class, group -> MessageCommitter.createMessages(group, services)))
                .to(PublishRoute.PUBLISH);
    }

    /**
     * Runs an upload through the route, on the calling thread.
     *
     * @param errorPrefix the start of the message of the {@link ProblemException} that reports a failure
     */
    void run(UploadOperation operation, String errorPrefix) {
        try {
            producer.sendBody(RECEIVE, operation);
        } catch (CamelExecutionException e) {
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
        producer.sendBody(COMMIT, group);
    }
}
