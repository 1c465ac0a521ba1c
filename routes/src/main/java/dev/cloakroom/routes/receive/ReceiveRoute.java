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

/** The way in: drafts are written, and then committed together with their records and their placeholders. */
public final class ReceiveRoute extends RouteBuilder {
    private static final String RECEIVE = "direct:receive";
    private static final String COMMIT = "direct:commit";

    private final ProducerTemplate entrance;

    private final Services services;
    /** By store, so that a frozen one holds up no other's uploads. */
    private final Map<String, GroupCommit<Reception>> lanes = new ConcurrentHashMap<>();

    public ReceiveRoute(CamelContext camel, Services services) {
        super(camel);
        this.entrance = camel.createProducerTemplate();
        this.services = services;
    }

    @Override
    public void configure() {
        errorHandler(noErrorHandler());

        from(RECEIVE)
                .routeId("receive")
                .setBody(Camel.step(Reception.class, reception -> reception.write() ? reception : null))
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
     * Takes a reception through, on the calling thread.
     *
     * @param failure starts the sentence of the {@link ProblemException} that a failure becomes
     */
    void run(Reception reception, String failure) {
        try {
            entrance.sendBody(RECEIVE, reception);
        } catch (CamelExecutionException e) {
            throw Faults.problem(failure, e);
        }
    }

    private void commitWithOthers(Reception reception) {
        reception
                .lane()
                .map(store ->
                        lanes.computeIfAbsent(store, first -> new GroupCommit<>(this::commit, Duration.ofMillis(500))))
                .ifPresentOrElse(lane -> lane.commit(reception), () -> commit(List.of(reception)));
    }

    private void commit(List<Reception> group) {
        entrance.sendBody(COMMIT, group);
    }
}
