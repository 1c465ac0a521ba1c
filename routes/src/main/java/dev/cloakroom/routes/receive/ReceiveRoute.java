package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.Camel;
import dev.cloakroom.routes.Faults;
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
    private final Map<String, GroupCommit<Reception>> commitGroups = new ConcurrentHashMap<>();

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
                .setBody(Camel.step(Reception.class, operation -> operation.write() ? operation : null))
                .filter(body().isNotNull())
                .process()
                .body(Reception.class, this::commitWithOthers);

        from(COMMIT)
                .routeId("commit")
                .errorHandler(Camel.rollBackQuietly())
                .transacted()
                .setBody(Camel.steps(Reception.class, group -> Admission.of(group, services)))
                .to(PublishRoute.PUBLISH);
    }

    /**
     * Runs an upload through the route, on the calling thread.
     *
     * @param errorPrefix the start of the message of the {@link ProblemException} that reports a failure
     */
    void run(Reception operation, String errorPrefix) {
        try {
            producer.sendBody(RECEIVE, operation);
        } catch (CamelExecutionException e) {
            throw Faults.problem(errorPrefix, e);
        }
    }

    private void commitWithOthers(Reception operation) {
        operation
                .lane()
                .map(store -> commitGroups.computeIfAbsent(
                        store, first -> new GroupCommit<>(this::commit, Duration.ofMillis(500))))
                .ifPresentOrElse(group -> group.commit(operation), () -> commit(List.of(operation)));
    }

    private void commit(List<Reception> group) {
        producer.sendBody(COMMIT, group);
    }
}
