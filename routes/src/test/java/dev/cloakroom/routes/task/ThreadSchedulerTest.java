package dev.cloakroom.routes.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ThreadSchedulerTest {
    private static final Duration PAUSE = Duration.ofMillis(1);

    private final AtomicLong now = new AtomicLong();
    private final TaskMonitor monitor = new TaskMonitor(now::get);
    private final TaskGroup tasks = new ThreadScheduler(monitor).newGroup();

    @AfterEach
    void stop() {
        tasks.close();
    }

    @Test
    void aTaskRunsAgainAfterAnErrorAndIsReportedWhileItFails() {
        AtomicBoolean isBroken = new AtomicBoolean(true);
        AtomicInteger runs = new AtomicInteger();
        tasks.everyCritical(PAUSE, "recovery", () -> {
            runs.incrementAndGet();
            if (isBroken.get()) {
                throw new NoClassDefFoundError("a/Missing");
            }
        });
        await().until(() -> runs.get() > 1);
        assertThat(monitor.stopped()).isEmpty();

        await().untilAsserted(() -> assertThat(stoppedAfterTheLimit())
                .containsExactly(new TaskMonitor.StoppedTask(
                        "recovery", true, "The background task for recovery keeps failing: a/Missing.")));

        isBroken.set(false);
        await().until(() -> monitor.stopped().isEmpty());
    }

    @Test
    void aTaskThatHangsIsReportedUntilItReturns() {
        CountDownLatch answer = new CountDownLatch(1);
        tasks.every(PAUSE, "a folder", answer::await);

        await().untilAsserted(() -> assertThat(stoppedAfterTheLimit())
                .singleElement()
                .matches(task -> !task.isCritical() && task.description().contains("for a folder hangs")));

        answer.countDown();
        await().until(() -> monitor.stopped().isEmpty());
    }

    @Test
    void aLongRunThatUsesTheCpuIsNotReported() {
        AtomicBoolean isDone = new AtomicBoolean();
        AtomicLong work = new AtomicLong();
        tasks.every(PAUSE, "a large file", () -> {
            while (!isDone.get()) {
                work.incrementAndGet();
            }
        });
        for (int i = 0; i < 3; i++) {
            long before = work.get();
            await().until(() -> work.get() > before + 1_000_000);
            assertThat(stoppedAfterTheLimit()).isEmpty();
        }
        isDone.set(true);
    }

    private List<TaskMonitor.StoppedTask> stoppedAfterTheLimit() {
        now.addAndGet(TaskMonitor.STOPPED_AFTER.toNanos() + 1);
        return monitor.stopped();
    }
}
