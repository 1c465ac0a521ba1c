package dev.cloakroom.notifier;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.notifier.rule.Rule;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.routes.policy.SelectorFields;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RulesTest {
    @RegisterExtension
    final TestRoutes routes = TestRoutes.SHARED;

    @Test
    void aNackThatMatchesNoRuleStaysSuspended() throws Exception {
        routes.rules.add(rule("code = 'other'", new Rule.Terminate()));
        routes.breakOutlet("first", "gone");

        UUID id = routes.sendAndAwaitNack("first");

        assertThat(routes.delivery(id).state()).isEqualTo(State.SUSPENDED);
        assertThat(routes.storedAfterDeletions()).containsExactly(id);
    }

    @Test
    void onlyTheFirstMatchingRuleApplies() throws Exception {
        routes.rules.add(rule("outlet = 'second'", new Rule.RetryAfter(Duration.ZERO)));
        routes.rules.add(rule("code = 'gone' AND prop_region = 'eu'", new Rule.Terminate()));
        routes.rules.add(rule("TRUE", new Rule.RetryAfter(Duration.ZERO)));
        routes.breakOutlet("first", "gone");

        UUID id = routes.sendAndAwaitNack("first");

        assertThat(routes.history(id)).containsExactly("received", "attempt-failed", "suspended", "terminated");
        assertThat(routes.database.query(
                        "SELECT actor FROM cloakroom.log WHERE step = 'terminated' AND message_id = '" + id + "'"))
                .containsExactly("rule 2");
        assertThat(routes.storedAfterDeletions()).isEmpty();
    }

    @Test
    void aRetryRuleStartsANewRunAfterItsPause() {
        routes.rules.add(rule("TRUE", new Rule.RetryAfter(Duration.ofHours(1))));
        routes.breakOutlet("first", "gone");
        UUID id = routes.sendAndAwaitNack("first");
        routes.fixOutlet("first");

        assertThat(routes.delivery(id).nextAttemptAt())
                .isEqualTo(routes.clock.instant().plus(Duration.ofHours(1)));
        routes.advance(Duration.ofHours(1));

        routes.awaitAck(id);
        assertThat(routes.delivery(id))
                .extracting(Delivery::state, Delivery::attempts, Delivery::retries)
                .containsExactly(State.DELIVERED, 2, 1);
    }

    @Test
    void aRuleThatRetriesAtOnceSlowsDownAndEndsAtItsLimit() {
        routes.rules.add(rule("retries < 2", new Rule.RetryAfter(Duration.ZERO)));
        routes.breakOutlet("first", "gone");
        UUID id = routes.send("first");

        routes.awaitNackHandled(id, 2);
        assertThat(routes.delivery(id).nextAttemptAt())
                .isEqualTo(routes.clock.instant().plusMillis(100));
        routes.advance(Duration.ofMillis(100));

        routes.awaitNackHandled(id, 3);
        assertThat(routes.delivery(id))
                .extracting(Delivery::state, Delivery::retries)
                .containsExactly(State.SUSPENDED, 2);
    }

    @Test
    void aRuleSeesTheAgeOfTheMessage() {
        routes.rules.add(rule("ageSeconds >= 3600", new Rule.Terminate()));
        routes.rules.add(rule("TRUE", new Rule.RetryAfter(Duration.ofHours(1))));
        routes.breakOutlet("first", "gone");
        UUID id = routes.sendAndAwaitNack("first");

        routes.advance(Duration.ofHours(1));

        routes.awaitStep(id, "terminated", 1);
        assertThat(routes.delivery(id).attempts()).isEqualTo(2);
    }

    private static Rule rule(String when, Rule.Action then) {
        return new Rule(new Selector(when, SelectorFields.FOR_RULES), then);
    }
}
