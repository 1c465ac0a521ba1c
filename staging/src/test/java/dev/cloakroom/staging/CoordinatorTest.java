package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.xa.Coordinator;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CoordinatorTest {
    /** A node that took it for over would close the broker's connection, which would then hold its placeholder. */
    @Test
    void aTransactionIsNotOverWhileItIsBeingRolledBack() {
        List<Boolean> idle = new ArrayList<>();

        Rig.SHARED.rollBack(() -> Bystander.enlist("rollback", () -> idle.add(Coordinator.isIdle())));
        idle.add(Coordinator.isIdle());

        assertThat(idle).containsExactly(false, true);
    }
}
