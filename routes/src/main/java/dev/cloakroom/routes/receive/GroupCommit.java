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
 * Group commit for callers that wait: whatever is ready when one group has ended goes together as the next. Nothing waits for
 * company. When a group fails, each of its members is tried again alone, so that one does not fail the others.
 */
final class GroupCommit<T> {

    private static final int MOST = 100;

    private final Consumer<List<T>> commit;
    private final Duration patience;
    private final List<Member> ready = new ArrayList<>();
    private boolean isRunning;

    /**
     * The commit must be safe to repeat after a failure.
     *
     * @param patience for how long a group that is stuck, as on a frozen mount, can keep another caller
     */
    GroupCommit(Consumer<List<T>> commit, Duration patience) {
        this.patience = patience;
        this.commit = commit;
    }

    /** What a waiting caller is told. */
    private enum Call {
        LEAD,
        COMMITTED,
        GO_ALONE
    }

    private final class Member {
        private final T item;
        private final CompletableFuture<Call> call = new CompletableFuture<>();
        private List<Member> group = List.of(this);

        Member(T item) {
            this.item = item;
        }
    }

    void commit(T item) {
        Member me = new Member(item);
        synchronized (this) {
            ready.add(me);
            startGroup();
        }
        Call call = await(me);
        if (call == Call.GO_ALONE || (call == Call.LEAD && !lead(me.group))) {
            commit.accept(List.of(item));
        }
    }

    private void startGroup() {
        if (!isRunning && !ready.isEmpty()) {
            isRunning = true;
            List<Member> first = ready.subList(0, Math.min(MOST, ready.size()));
            Member leader = first.get(0);
            leader.group = List.copyOf(first);
            first.clear();
            leader.call.complete(Call.LEAD);
        }
    }

    private Call await(Member me) {
        try {
            return me.call.get(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException e) {
            return leave(me);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return leave(me);
        }
    }

    /** One that is in a group by now must stay for its outcome. */
    private Call leave(Member me) {
        synchronized (this) {
            if (ready.remove(me)) {
                return Call.GO_ALONE;
            }
        }
        return me.call.join();
    }

    private boolean lead(List<Member> group) {
        Call outcome = Call.GO_ALONE;
        try {
            commit.accept(group.stream().map(member -> member.item).toList());
            outcome = Call.COMMITTED;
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
                member.call.complete(outcome);
            }
        }
        return outcome == Call.COMMITTED;
    }
}
