package dev.cloakroom.notifier;

import static dev.cloakroom.notifier.TestRoutes.scope;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.cloakroom.notifier.operator.CommandScope;
import dev.cloakroom.notifier.rule.Rule;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.routes.policy.SelectorFields;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedirectTest {
    @RegisterExtension
    final TestRoutes routes = TestRoutes.SHARED;

    @Test
    void theOtherOutletDeliversInsteadAndThePayloadIsThenDeleted() throws Exception {
        routes.breakOutlet("first", "gone");
        UUID id = routes.sendAndAwaitNack("first");

        routes.operator.redirect(id, scope(null), "second");

        routes.awaitAck(id);
        assertThat(routes.message(id).state()).isEqualTo(State.DELIVERED);
        assertThat(routes.message(id).deliveries())
                .extracting(Delivery::outlet, Delivery::state, Delivery::redirectedTo)
                .containsExactly(tuple("first", State.TERMINATED, "second"), tuple("second", State.DELIVERED, null));
        assertThat(routes.history(id)).containsSubsequence("suspended", "redirected", "delivered");
        assertThat(routes.storedAfterDeletions()).isEmpty();
    }

    @Test
    void aBulkRedirectTakesOnlyTheSelectedDeliveriesAndUnroutedMessages() {
        routes.breakOutlet("first", "gone");
        UUID selected = routes.sendAndAwaitNack("first");
        UUID unrouted = routes.send("nobody");

        assertThat(routes.operator
                        .redirectAll(new CommandScope(null, null, null, true, "ann"), "second")
                        .count())
                .isEqualTo(2);
        assertThat(routes.operator.redirectAll(scope("first"), "second").count())
                .isOne();

        routes.awaitAck(selected);
        assertThat(routes.message(unrouted).state()).isEqualTo(State.SUSPENDED);
        routes.operator.redirectAll(scope(null), "second");
        routes.awaitAck(unrouted);
    }

    @Test
    void anOutletThatAlreadyHasTheMessageDoesNotGetItAgain() throws Exception {
        routes.breakOutlet("first", "gone");
        UUID id = routes.sendAndAwaitNack("first and second");
        routes.awaitAck(id);
        Delivery earlier = routes.message(id).deliveries().get(1);

        routes.operator.redirect(id, scope(null), "second");

        assertThat(routes.message(id).deliveries().get(1)).isEqualTo(earlier);
        assertThat(routes.storedAfterDeletions()).isEmpty();
    }

    @Test
    void anUnclearOrPointlessRedirectIsRefused() {
        routes.breakOutlet("first", "gone");
        routes.breakOutlet("second", "gone");
        UUID id = routes.send("first and second");
        routes.awaitNackHandled(id, 2);

        assertThatThrownBy(() -> routes.operator.redirect(id, scope(null), "ordered"))
                .hasMessageContaining("Name the outlet of one");
        assertThatThrownBy(() -> routes.operator.redirect(id, scope("first"), "first"))
                .hasMessageContaining("its own outlet");
        assertThatThrownBy(() -> routes.operator.redirect(id, scope("first"), "third"))
                .hasMessageContaining("no outlet named");
    }

    @ParameterizedTest
    @ValueSource(strings = {"first", "first and second"})
    void rulesThatRedirectToEachOtherEndWithTheMessageSuspendedAndStaged(String name) throws Exception {
        for (String outlet : List.of("first", "second")) {
            routes.rules.add(
                    new Rule(new Selector("code = 'gone'", SelectorFields.FOR_RULES), new Rule.Redirect(outlet)));
            routes.breakOutlet(outlet, "gone");
        }

        UUID id = routes.send(name);

        TestRoutes.eventually()
                .during(Duration.ofMillis(500))
                .untilAsserted(() -> assertThat(routes.message(id).deliveries())
                        .extracting(Delivery::state)
                        .containsExactlyInAnyOrder(State.TERMINATED, State.SUSPENDED));
        assertThat(routes.storedAfterDeletions()).containsExactly(id);
    }
}
