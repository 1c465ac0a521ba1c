package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.xa.XaCoordinator;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class XaCoordinatorTest {
    /** A node that seemed idle too early would close its broker connection, which would then keep its placeholder. */
    @Test
    void isNotIdleDuringARollback() {
        List<Boolean> idle = new ArrayList<>();

        XaFixture.SHARED.rollBack(() -> XaPhaseHook.enlist("rollback", () -> idle.add(XaCoordinator.isIdle())));
        idle.add(XaCoordinator.isIdle());

        assertThat(idle).containsExactly(false, true);
    }
}
