package dev.cloakroom.engine;

import static dev.cloakroom.engine.TestDestination.HOURLY;
import static dev.cloakroom.engine.TestEngine.delivery;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.routes.step.ConfiguredStep;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.step.StreamStep;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WhenSpansAreExportedTest {
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final String CALLER = "00f067aa0ba902b7";

    @RegisterExtension
    final TestDestination outlet = new TestDestination();

    @Test
    void theUploadItsStepsAndEachAttemptJoinTheSendersTrace() throws Exception {
        StreamStep copy = (input, output) -> input.bytes().transferTo(output.bytes());
        TestEngine.route(
                List.of(TestEngine.inbox(outlet.name, copy)),
                List.of(),
                Map.of(
                        outlet.name,
                        outlet.settings(
                                FlowPolicy.DEFAULT, HOURLY, new ConfiguredStep("outbound", copy, Selector.ALL))));
        outlet.failures =
                text -> outlet.requests.size() == 1 ? DeliveryException.retryable("http-500", "It fails.") : null;

        UUID id = TestEngine.send(
                outlet.name,
                "a",
                metadata -> metadata.withOrigin("00-" + TRACE + "-" + CALLER + "-01", "acme=1", null));
        outlet.settle();
        outlet.advance(ofHours(1));

        SpanData receive = childrenOf(CALLER).get(0);
        List<SpanData> children = childrenOf(receive.getSpanId());
        assertThat(receive.getName()).isEqualTo("receive");
        assertThat(children)
                .extracting(SpanData::getName, span -> span.getStatus().getStatusCode())
                .containsExactly(
                        tuple("step test", StatusCode.UNSET),
                        tuple("attempt", StatusCode.ERROR),
                        tuple("attempt", StatusCode.UNSET));
        SpanData success = children.get(2);
        assertThat(childrenOf(success.getSpanId()))
                .extracting(SpanData::getName)
                .containsExactly("step outbound");
        assertThat(success.getSpanContext().getTraceState().get("acme")).isEqualTo("1");
        assertThat(outlet.requests.get(1).message())
                .extracting(MessageMetadata::traceparent, MessageMetadata::tracestate)
                .containsExactly("00-" + TRACE + "-" + success.getSpanId() + "-01", "acme=1");
        assertThat(delivery(id).answer()).isEqualTo("got a");
    }

    private static List<SpanData> childrenOf(String parent) {
        return TestEngine.SPANS.getFinishedSpanItems().stream()
                .filter(span -> span.getTraceId().equals(TRACE)
                        && span.getParentSpanId().equals(parent))
                .toList();
    }
}
