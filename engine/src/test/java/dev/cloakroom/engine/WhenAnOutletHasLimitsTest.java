package dev.cloakroom.engine;

import static dev.cloakroom.engine.TestDestination.HOURLY;
import static dev.cloakroom.engine.TestDestination.START;
import static dev.cloakroom.engine.TestEngine.API;
import static dev.cloakroom.engine.TestEngine.delivery;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.cloakroom.notifier.operator.CommandScope;
import dev.cloakroom.protocol.CheckReport;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.WaitReason;
import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.Rate;
import dev.cloakroom.routes.policy.RetryPolicy;
import dev.cloakroom.routes.policy.Window;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.sql.report.ConsoleDao;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhenAnOutletHasLimitsTest {
    private static final CommandScope ANY = new CommandScope(null, null, null, false, "ann");

    @RegisterExtension
    final TestDestination outlet = new TestDestination();

    @Test
    void anIdleOutletStartsOnlyOneSecondsWorthAndWaitingUsesNoAttempt() throws Exception {
        outlet.open(rate(new Rate(2, ofSeconds(1)), null), HOURLY);
        outlet.advance(ofHours(1));

        List<UUID> ids = outlet.upload(5);
        outlet.settle();

        assertThat(outlet.texts()).containsExactlyInAnyOrder("m0", "m1");
        assertThat(delivery(ids.get(4)))
                .extracting(Delivery::waitingFor, Delivery::waitingUntil, Delivery::attempts)
                .containsExactly(WaitReason.RATE, START.plusSeconds(3_601), 0);
        outlet.advance(ofMillis(999));
        assertThat(outlet.requests).hasSize(2);
        outlet.advance(ofMillis(1));
        assertThat(outlet.requests).hasSize(4);
        assertThat(outlet.backlog().waiting()).isEqualTo(Map.of("rate", 1L));
    }

    @Test
    void aSlowRateIsSpreadEvenlyAndAlsoLimitsRetries() throws Exception {
        outlet.open(rate(new Rate(4, ofHours(1)), null), new RetryPolicy(ofHours(9), ofMillis(1), 1, ofMillis(1), 9));
        outlet.failures =
                text -> outlet.requests.size() == 1 ? DeliveryException.retryable("http-500", "It fails.") : null;
        outlet.upload(2);
        outlet.settle();

        for (int minutes = 0; minutes < 40; minutes += 5) {
            outlet.advance(ofMinutes(5));
        }

        assertThat(outlet.requests)
                .extracting(TestDestination.Request::time)
                .containsExactly(START, START.plus(ofMinutes(15)), START.plus(ofMinutes(30)));
    }

    @Test
    void aRaisedRateAppliesWithoutWaitingOutTheOldOne() throws Exception {
        outlet.open(rate(new Rate(1, ofHours(1)), null), HOURLY);
        outlet.upload(2);
        outlet.settle();

        outlet.open(rate(new Rate(1, ofSeconds(1)), null), HOURLY);
        outlet.advance(ofSeconds(31));

        assertThat(outlet.texts()).containsExactly("m0", "m1");
    }

    @Test
    void theNextTransferWaitsUntilTheBytesOfTheLastHaveHadTheirTime() throws Exception {
        outlet.open(rate(null, new Rate(1_000, ofSeconds(1))), HOURLY);
        outlet.upload("x".repeat(700));
        outlet.settle();

        UUID next = outlet.upload("y").get(0);
        outlet.settle();

        assertThat(outlet.texts()).containsExactly("x".repeat(700));
        assertThat(delivery(next).waitingFor()).isEqualTo(WaitReason.RATE);
        outlet.advance(ofMillis(700));
        assertThat(outlet.requests).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"http-429, 1", "http-503, 1", "http-409, 2"})
    void retryAfterHoldsTheWholeOutlet(String code, int requests) throws Exception {
        outlet.open(FlowPolicy.DEFAULT, HOURLY);
        outlet.failures = text -> text.equals("first")
                ? DeliveryException.retryable(code, "Later.").withRetryAfter(ofMinutes(2))
                : null;
        outlet.upload("first");
        outlet.settle();

        UUID second = outlet.upload("second").get(0);
        outlet.advance(ofSeconds(119));

        assertThat(outlet.requests).hasSize(requests);
        outlet.advance(ofSeconds(1));
        assertThat(delivery(second).attempts()).isOne();
    }

    @Test
    void aClosedWindowHoldsDeliveriesForLongerThanTheyWouldBeRetried() throws Exception {
        Window fridayNight = new Window(
                LocalTime.of(22, 0), LocalTime.of(6, 0), Set.of(DayOfWeek.FRIDAY), ZoneId.of("Europe/Berlin"));
        Instant opening = Instant.parse("2025-03-07T21:00:00Z");
        outlet.open(new FlowPolicy(null, null, fridayNight, null, ofHours(1)), HOURLY);
        UUID id = outlet.upload("a").get(0);

        outlet.advance(Duration.between(START, opening).minusMillis(1));

        assertThat(delivery(id))
                .extracting(Delivery::state, Delivery::attempts, Delivery::waitingFor, Delivery::waitingUntil)
                .containsExactly(State.PENDING, 0, WaitReason.WINDOW, opening);
        assertThat(API.monitoring().status().check(false, false).problems())
                .extracting(CheckReport.Finding::kind)
                .doesNotContain("placeholder-missing");
        outlet.advance(ofMillis(1));
        assertThat(delivery(id))
                .extracting(Delivery::waitingFor, Delivery::answer)
                .containsExactly(null, "got a");
    }

    @Test
    void aTransferThatHasBegunFinishesAfterTheWindowHasClosed() throws Exception {
        outlet.open(
                new FlowPolicy(
                        null,
                        null,
                        new Window(
                                LocalTime.of(11, 0),
                                LocalTime.of(13, 0),
                                EnumSet.allOf(DayOfWeek.class),
                                ZoneOffset.UTC),
                        null,
                        ofHours(1)),
                HOURLY);
        outlet.failures = text -> {
            TestEngine.advance(ofHours(2));
            return null;
        };

        UUID id = outlet.upload("a").get(0);
        outlet.settle();

        assertThat(API.catalog()
                        .messages()
                        .find(id)
                        .orElseThrow()
                        .deliveries()
                        .get(0)
                        .answer())
                .isEqualTo("got a");
        assertThat(outlet.backlog().waitingFor()).isEqualTo(WaitReason.WINDOW);
    }

    @Test
    void aRetryThatIsDueWhileTheWindowIsClosedSaysSo() throws Exception {
        outlet.open(
                new FlowPolicy(
                        null,
                        null,
                        new Window(
                                LocalTime.of(11, 0),
                                LocalTime.of(12, 30),
                                EnumSet.allOf(DayOfWeek.class),
                                ZoneOffset.UTC),
                        null,
                        ofHours(1)),
                HOURLY);
        outlet.failures = text -> DeliveryException.retryable("http-500", "It fails.");
        UUID id = outlet.upload("a").get(0);
        outlet.settle();

        outlet.advance(ofMinutes(31));

        assertThat(delivery(id))
                .extracting(Delivery::waitingFor, Delivery::waitingUntil)
                .containsExactly(WaitReason.WINDOW, START.plus(ofHours(23)));
    }

    @Test
    void aFailedMessageBlocksOnlyItsOwnKeyUntilItIsSettled() throws Exception {
        outlet.open(new FlowPolicy(null, null, null, "prop_key", ofHours(1)), HOURLY);
        outlet.failures = text -> text.equals("a2") ? DeliveryException.permanent("bad-data", "It is wrong.") : null;

        List<UUID> ids = outlet.upload("a1", "b1", "a2", "b2", "a3", "b3", "a4");
        outlet.settle();

        assertThat(outlet.texts()).hasSize(5).containsSubsequence("a1", "a2").containsSubsequence("b1", "b2", "b3");
        assertThat(delivery(ids.get(6)))
                .extracting(Delivery::waitingFor, Delivery::blockedBy)
                .containsExactly(WaitReason.ORDER, ids.get(2));
        assertThat(API.catalog().console().blockingMessages(9))
                .extracting(ConsoleDao.BlockingMessage::id, ConsoleDao.BlockingMessage::blocked)
                .containsExactly(tuple(ids.get(2), 2L));
        API.delivering().terminations().terminate(ids.get(2), ANY, null);
        outlet.settle();
        assertThat(outlet.texts()).endsWith("a3", "a4");
    }

    @Test
    void eachKeyKeepsItsOrderThroughRandomFailures() throws Exception {
        Random random = new Random(17);
        outlet.open(new FlowPolicy(null, null, null, "prop_key", ofHours(1)), HOURLY);
        List<String> sent = IntStream.range(0, 30)
                .mapToObj(number -> "abcd".charAt(random.nextInt(4)) + "" + number)
                .toList();
        Set<String> failOnce = ConcurrentHashMap.newKeySet();
        sent.stream().filter(text -> random.nextInt(4) == 0).forEach(failOnce::add);
        outlet.failures = text -> failOnce.remove(text) ? DeliveryException.retryable("http-500", "It fails.") : null;

        outlet.upload(sent.toArray(String[]::new));
        for (int hours = 0; hours < 20 && outlet.backlog().pending() > 0; hours++) {
            outlet.advance(ofHours(1));
        }

        for (String key : List.of("a", "b", "c", "d")) {
            assertThat(outlet.texts().stream().filter(text -> text.startsWith(key)))
                    .isSortedAccordingTo(Comparator.comparing(sent::indexOf));
        }
        assertThat(outlet.texts()).containsAll(sent);
    }

    @Test
    void aPausedOutletReleasesNothing() throws Exception {
        outlet.open(rate(new Rate(9, ofSeconds(1)), null), HOURLY);
        API.delivering().sendRoutes().setPaused(outlet.name, true, "ann");

        UUID id = outlet.upload("a").get(0);
        outlet.settle();

        assertThat(delivery(id).waitingFor()).isEqualTo(WaitReason.PAUSE);
        API.delivering().sendRoutes().setPaused(outlet.name, false, "ann");
        outlet.settle();
        assertThat(outlet.texts()).containsExactly("a");
    }

    private static FlowPolicy rate(Rate deliveries, Rate bytes) {
        return new FlowPolicy(deliveries, bytes, null, null, ofHours(1));
    }
}
