package dev.cloakroom.engine;

import static dev.cloakroom.engine.TestDestination.HOURLY;
import static dev.cloakroom.engine.TestEngine.API;
import static dev.cloakroom.engine.TestEngine.delivery;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.notifier.operator.CommandScope;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.WaitReason;
import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.RetryPolicy;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WhenADestinationIsDownTest {
    @RegisterExtension
    final TestDestination outlet = new TestDestination();

    @ParameterizedTest
    @ValueSource(strings = {"unreachable", "http-503", "http-500"})
    void oneDeliveryProbesAndAllFlowAtOnceWhenItIsBack(String code) throws Exception {
        outlet.open(FlowPolicy.DEFAULT, HOURLY);
        outlet.failures = text -> DeliveryException.retryable(code, "It is down.");
        List<UUID> ids = outlet.upload(20);
        outlet.settle();
        int beforeOpening = outlet.requests.size();
        assertThat(beforeOpening).isBetween(3, 5 + 3);
        assertThat(ids).allMatch(id -> delivery(id).waitingFor() == WaitReason.OUTLET);

        for (int probe = 1; probe <= 3; probe++) {
            outlet.advance(ofSeconds(30));
            assertThat(outlet.requests).hasSize(beforeOpening + probe);
        }

        outlet.failures = text -> null;
        outlet.advance(ofSeconds(30));
        assertThat(ids).allMatch(id -> delivery(id).answer() != null);
        assertThat(outlet.backlog().waitingFor()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"http-500", "http-503", "io-error"})
    void oneMessageThatKeepsFailingHoldsNoOtherBack(String code) throws Exception {
        outlet.open(FlowPolicy.DEFAULT, HOURLY);
        outlet.failures = text -> text.equals("bad") ? DeliveryException.retryable(code, "It fails.") : null;
        outlet.upload("bad");
        outlet.settle();
        for (int hours = 0; hours < 7; hours++) {
            outlet.advance(ofHours(1));
        }

        assertThat(outlet.requests).hasSize(8);
        assertThat(outlet.backlog().waitingFor()).isNull();
    }

    @Test
    void failuresOnTheNodeAndRefusalsDoNotOpenTheBreaker() throws Exception {
        outlet.open(FlowPolicy.DEFAULT, HOURLY);
        outlet.failures = text -> text.compareTo("m5") < 0
                ? DeliveryException.retryable("io-error", "The step fails.").local()
                : DeliveryException.retryable("file-exists", "The name is taken.");

        outlet.upload(14);
        outlet.settle();

        assertThat(outlet.requests).hasSize(14);
    }

    @Test
    void aGoodMessageClosesABreakerThatSeveralBadOnesHaveOpened() throws Exception {
        outlet.open(FlowPolicy.DEFAULT, HOURLY);
        outlet.failures = text -> text.equals("good") ? null : DeliveryException.retryable("http-500", "It fails.");
        outlet.upload(20);
        outlet.settle();
        UUID good = outlet.upload("good").get(0);
        outlet.settle();

        outlet.advance(ofSeconds(30));
        outlet.advance(ofSeconds(30));

        assertThat(delivery(good).answer()).isEqualTo("got good");
    }

    @Test
    void retryForStillEndsEachDeliveryAndOnlyAfterARealAttempt() throws Exception {
        outlet.open(FlowPolicy.DEFAULT, HOURLY);
        outlet.failures = text -> DeliveryException.retryable("unreachable", "It is down.");
        List<UUID> ids = outlet.upload(12);
        outlet.settle();

        outlet.advance(ofHours(23));
        assertThat(outlet.backlog().suspended()).isZero();
        outlet.advance(ofHours(1));

        assertThat(ids)
                .allMatch(id ->
                        delivery(id).state() == State.SUSPENDED && delivery(id).attempts() > 0);
    }

    @Test
    void retryAttemptsStillEndsEachDeliveryAfterExactlyThatMany() throws Exception {
        outlet.open(FlowPolicy.DEFAULT, new RetryPolicy(ofHours(24), ofMinutes(1), 1, ofMinutes(1), 3));
        outlet.failures = text -> DeliveryException.retryable("unreachable", "It is down.");
        List<UUID> ids = outlet.upload(12);
        outlet.settle();

        for (int minutes = 0; minutes < 4; minutes++) {
            outlet.advance(ofMinutes(1));
        }

        assertThat(ids)
                .allMatch(id ->
                        delivery(id).state() == State.SUSPENDED && delivery(id).attempts() == 3);
    }

    @Test
    void anOperatorsRetryProbesAtOnce() throws Exception {
        outlet.open(FlowPolicy.DEFAULT, HOURLY);
        outlet.failures = text -> DeliveryException.retryable("unreachable", "It is down.");
        List<UUID> ids = outlet.upload(10);
        outlet.settle();
        outlet.failures = text -> null;

        API.delivering().operator().retry(ids.get(9), new CommandScope(null, null, null, false, "ann"));
        outlet.settle();

        assertThat(ids).allMatch(id -> delivery(id).answer() != null);
    }
}
