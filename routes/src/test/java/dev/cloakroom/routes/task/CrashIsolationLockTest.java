package dev.cloakroom.routes.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class CrashIsolationLockTest {
    private final List<String> started = new CopyOnWriteArrayList<>();

    @Test
    void anIsolatedTaskWaitsForRunningOnesAndHoldsNewOnesBack() {
        CrashIsolationLock gate = new CrashIsolationLock(Duration.ofHours(1));
        CompletableFuture<String> before = new CompletableFuture<>();
        CompletableFuture<String> isolated = new CompletableFuture<>();
        startUntilBlocked(() -> gate.run(task("before", before)));
        startUntilBlocked(() -> gate.runIsolated(task("isolated", isolated)));
        startUntilBlocked(() -> gate.run(task("after", before)));
        assertThat(started).containsExactly("before");

        before.complete("");
        await().until(() -> started.contains("isolated"));
        assertThat(started).containsExactly("before", "isolated");

        isolated.complete("");
        await().until(() -> started.contains("after"));
    }

    @Test
    void tasksThatNeverEndBlockOnlyOtherIsolatedTasks() {
        CrashIsolationLock gate = new CrashIsolationLock(Duration.ofMillis(20));
        CompletableFuture<String> end = new CompletableFuture<>();
        startUntilBlocked(() -> gate.run(task("hung", end)));
        startUntilBlocked(() -> gate.runIsolated(task("isolated", end)));
        await().until(() -> started.contains("isolated"));
        startUntilBlocked(() -> gate.runIsolated(task("second", end)));

        assertThat(gate.run(() -> "ran")).isEqualTo("ran");
        assertThat(started).containsExactly("hung", "isolated");
        end.complete("");
    }

    private Supplier<String> task(String name, CompletableFuture<String> end) {
        return () -> {
            started.add(name);
            return end.join();
        };
    }

    private static void startUntilBlocked(Runnable work) {
        Thread thread = new Thread(work);
        thread.start();
        await().until(() ->
                thread.getState() == Thread.State.WAITING || thread.getState() == Thread.State.TIMED_WAITING);
    }
}
