package dev.cloakroom.routes.receive;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * Commits the items of waiting callers in groups. All items that are ready when one group ends form the next group. It
 * never waits to fill a group. If a group fails, each member is retried alone, so that one bad item does not fail the
 * others.
 */
final class GroupCommit<T> {

    private static final int MAX_GROUP_SIZE = 100;

    private final Consumer<List<T>> commit;
    private final Duration waitTimeout;
    private final List<Member> ready = new ArrayList<>();
    private boolean isRunning;

    /**
     * The commit must be safe to repeat after a failure.
     *
     * @param waitTimeout how long a caller waits for a group that is stuck, for example on a frozen mount, before it
     *     commits alone
     */
    GroupCommit(Consumer<List<T>> commit, Duration waitTimeout) {
        this.waitTimeout = waitTimeout;
        this.commit = commit;
    }

    /** The signal that wakes a waiting caller. */
    private enum Signal {
        LEAD,
        COMMITTED,
        COMMIT_ALONE
    }

    private final class Member {
        private final T item;
        private final CompletableFuture<Signal> signal = new CompletableFuture<>();
        private List<Member> group = List.of(this);

        Member(T item) {
            this.item = item;
        }
    }

    void commit(T item) {
        Member caller = new Member(item);
        synchronized (this) {
            ready.add(caller);
            startGroup();
        }
        Signal signal = await(caller);
        if (signal == Signal.COMMIT_ALONE || (signal == Signal.LEAD && !lead(caller.group))) {
            commit.accept(List.of(item));
        }
    }

    private void startGroup() {
        if (!isRunning && !ready.isEmpty()) {
            isRunning = true;
            List<Member> first = ready.subList(0, Math.min(MAX_GROUP_SIZE, ready.size()));
            Member leader = first.get(0);
            leader.group = List.copyOf(first);
            first.clear();
            leader.signal.complete(Signal.LEAD);
        }
    }

    private Signal await(Member caller) {
        try {
            return caller.signal.get(waitTimeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException e) {
            return leave(caller);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return leave(caller);
        }
    }

    /** Stops waiting for a group. A member that has already joined one must wait for its outcome. */
    private Signal leave(Member caller) {
        synchronized (this) {
            if (ready.remove(caller)) {
                return Signal.COMMIT_ALONE;
            }
        }
        return caller.signal.join();
    }

    private boolean lead(List<Member> group) {
        Signal outcome = Signal.COMMIT_ALONE;
        try {
            commit.accept(group.stream().map(member -> member.item).toList());
            outcome = Signal.COMMITTED;
        } catch (RuntimeException e) {
            if (group.size() == 1) {
                throw e;
            }
        } finally {
            synchronized (this) {
                isRunning = false;
                startGroup();
            }
            for (Member member : group) {
                member.signal.complete(outcome);
            }
        }
        return outcome == Signal.COMMITTED;
    }
}
