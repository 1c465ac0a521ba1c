package dev.cloakroom.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class WhenAnUploadHasNoPlaceholderTest {
    /** If a one-phase commit lost its connection, the sender would be told of a failure although the message might exist. */
    @Test
    void itsCommitStillNeedsALoggedDecision() throws Exception {
        TestEngine.route(List.of(TestEngine.inbox("unrouted")), List.of(), Map.of());
        TestEngine.DATABASE.execute(
                "ALTER TABLE cloakroom.transaction_log ADD CONSTRAINT refuse CHECK (FALSE) NOT VALID");
        try {
            assertThatThrownBy(() -> TestEngine.send("unrouted", "text")).isInstanceOf(ProblemException.class);
        } finally {
            TestEngine.DATABASE.execute("ALTER TABLE cloakroom.transaction_log DROP CONSTRAINT refuse");
        }

        UUID accepted = TestEngine.send("unrouted", "text");
        assertThat(TestEngine.message(accepted).state()).isEqualTo(State.SUSPENDED);
        // The engine is shared with tests that count suspended messages.
        TestEngine.DATABASE.execute("UPDATE cloakroom.message SET own_state = 'held' WHERE id = '" + accepted + "'");
    }
}
