package dev.cloakroom.routes.receive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class GroupCommitTest {
    private final List<List<String>> committed = new CopyOnWriteArrayList<>();
    private final Map<String, Throwable> failures = new ConcurrentHashMap<>();
    private final List<Thread> callers = new ArrayList<>();
    private final Semaphore thaw = new Semaphore(0);
    private final GroupCommit<String> groups = new GroupCommit<>(
            group -> {
                if (group.contains("frozen")) {
                    thaw.acquireUninterruptibly();
                }
                if (group.contains("bad")) {
                    throw new IllegalStateException();
                }
                committed.add(group);
            },
            Duration.ofMinutes(1));

    @Test
    void waitingCallersShareOneCommit() throws InterruptedException {
        startCallers(groups, "frozen", "a", "b", "c");
        finish();

        assertThat(committed).containsExactlyInAnyOrder(List.of("frozen"), List.of("a", "b", "c"));
    }

    @Test
    void aBadItemDoesNotFailTheOthers() throws InterruptedException {
        startCallers(groups, "frozen", "a", "bad", "c");
        finish();

        assertThat(committed).containsExactlyInAnyOrder(List.of("frozen"), List.of("a"), List.of("c"));
        assertThat(failures).containsOnlyKeys("bad");
    }

    @Test
    void aCallerCommitsAloneWhenAGroupIsStuck() throws InterruptedException {
        GroupCommit<String> withShortTimeout = new GroupCommit<>(
                group -> {
                    if (group.contains("frozen")) {
                        thaw.acquireUninterruptibly();
                    }
                    committed.add(group);
                },
                Duration.ofMillis(10));
        startCallers(withShortTimeout, "frozen");

        withShortTimeout.commit("a");

        assertThat(committed).containsExactly(List.of("a"));
        finish();
    }

    /** Starts a caller for each item, and waits until it blocks before starting the next. */
    private void startCallers(GroupCommit<String> commits, String... items) {
        for (String item : items) {
            Thread caller = new Thread(() -> commits.commit(item));
            caller.setUncaughtExceptionHandler((thread, failure) -> failures.put(item, failure));
            callers.add(caller);
            caller.start();
            await().pollInterval(Duration.ofMillis(5))
                    .until(() -> caller.getState().name().endsWith("WAITING"));
        }
    }

    private void finish() throws InterruptedException {
        thaw.release();
        for (Thread caller : callers) {
            caller.join();
        }
    }
}
