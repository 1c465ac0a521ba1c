package dev.cloakroom.routes.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ManualSchedulerTest {
    @Test
    void aTaskRunsOnDemandUntilItsGroupIsClosed() throws Exception {
        ManualScheduler scheduler = new ManualScheduler();
        List<String> runs = new ArrayList<>();
        TaskGroup group = scheduler.newGroup();
        group.every(Duration.ZERO, "retries", () -> runs.add("retries"));
        scheduler.newGroup().everyCritical(Duration.ZERO, "recovery", () -> runs.add("recovery"));

        scheduler.run("retries");
        group.close();

        assertThat(runs).containsExactly("retries");
        assertThatThrownBy(() -> scheduler.run("retries")).hasMessageEndingWith("The tasks are: [recovery]");
    }
}
