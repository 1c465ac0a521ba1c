package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.xa.Coordinator;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CoordinatorTest {
    /** A node that seemed idle too early would close its broker connection, which would then keep its placeholder. */
    @Test
    void isNotIdleDuringARollback() {
        List<Boolean> idle = new ArrayList<>();

        Rig.SHARED.rollBack(() -> Bystander.enlist("rollback", () -> idle.add(Coordinator.isIdle())));
        idle.add(Coordinator.isIdle());

        assertThat(idle).containsExactly(false, true);
    }
}
