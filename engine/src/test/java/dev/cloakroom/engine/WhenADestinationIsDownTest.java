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
import dev.cloakroom.routes.policy.Window;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
        UUID good = outlet.upload("good").get(0);
        outlet.settle();
        assertThat(delivery(good).answer()).isEqualTo("got good");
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

    @ParameterizedTest
    @CsvSource({"unreachable, a1 a2 a3", "http-503, a1 a2 a3", "http-500, a1 a2 b1 b2"})
    void anOutletWithFewKeysIsAlsoFoundDownAndProbed(String code, String texts) throws Exception {
        outlet.open(new FlowPolicy(null, null, null, "prop_key", ofHours(1)), HOURLY);
        outlet.failures = text -> DeliveryException.retryable(code, "It is down.");
        List<UUID> ids = outlet.upload(texts.split(" "));
        outlet.settle();
        for (int hours = 0; hours < 4; hours++) {
            outlet.advance(ofHours(1));
        }
        assertThat(outlet.backlog().waitingFor()).isEqualTo(WaitReason.OUTLET);

        outlet.failures = text -> null;
        outlet.advance(ofSeconds(30));

        assertThat(ids).allMatch(id -> delivery(id).answer() != null);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void timeBehindAClosedWindowOrAPauseDoesNotCountTowardsSuspension(boolean pauses) throws Exception {
        Window mondays = new Window(
                LocalTime.MIDNIGHT,
                LocalTime.MIDNIGHT,
                pauses ? EnumSet.allOf(DayOfWeek.class) : Set.of(DayOfWeek.MONDAY),
                ZoneOffset.UTC);
        outlet.open(new FlowPolicy(null, null, mondays, null, ofHours(1)), HOURLY);
        outlet.failures = text -> DeliveryException.retryable("unreachable", "It is down.");
        List<UUID> ids = outlet.upload(12);
        outlet.settle();
        List<UUID> untried =
                ids.stream().filter(id -> delivery(id).attempts() == 0).toList();
        API.delivering().sendRoutes().setPaused(outlet.name, pauses, "ann");
        TestEngine.advance(ofHours(24));
        API.delivering().dispatcher().dispatch();

        TestEngine.advance(Duration.ofDays(6));
        API.delivering().sendRoutes().setPaused(outlet.name, false, "ann");
        outlet.settle();

        assertThat(untried).isNotEmpty().allMatch(id -> delivery(id).state() == State.PENDING);
    }

    @Test
    void oldFailuresOfOneMessageDoNotTurnARefusedConnectionIntoAnOutage() throws Exception {
        outlet.open(FlowPolicy.DEFAULT, HOURLY);
        outlet.failures = text ->
                DeliveryException.retryable(outlet.requests.size() < 3 ? "http-500" : "unreachable", "It fails.");
        outlet.upload("bad");
        outlet.settle();
        outlet.advance(ofHours(1));

        outlet.advance(ofHours(1));

        assertThat(outlet.requests).hasSize(3);
        assertThat(outlet.backlog().waitingFor()).isNull();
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
