package dev.cloakroom.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cloakroom.protocol.DeliveryError.Category;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The tests that every outlet that sends payloads must pass. Extend it, and give each test an empty destination. It is
 * not for an outlet that sends placeholders.
 */
@Timeout(120)
public abstract class OutletContract {
    /** Opens the outlet, usually from its definition and a {@link TestOutletContext}. The contract closes it. */
    protected abstract Outlet newOutlet() throws Exception;

    /** Returns the bytes of each payload that a reader of the destination can see, in any order. */
    protected abstract List<byte[]> received() throws Exception;

    /** Makes the destination unavailable. */
    protected abstract void stopDestination() throws Exception;

    /** Makes the destination available again, with what it had received before. */
    protected abstract void startDestination() throws Exception;

    /** Whether the destination may get a second copy when a delivery is repeated after a crash. */
    protected boolean mayDuplicate() {
        return false;
    }

    /** Whether the outlet's writes take effect only with the commit. If so, override {@link #inTransaction} too. */
    protected boolean isTransactional() {
        return false;
    }

    /** Runs the work in a transaction on this thread. If the work throws, it rolls back and throws that exception, or wraps it. */
    protected void inTransaction(Work work) throws Exception {
        work.run();
    }

    /** Returns a payload of about this size, which differs for each seed. Override it if the destination accepts only one format. */
    protected byte[] content(int size, int seed) {
        return ContractSupport.randomBytes(size, seed);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 6 * ContractSupport.MIB + 1})
    public void deliversEveryByte(int size) throws Exception {
        byte[] bytes = content(size, 1);
        try (Outlet outlet = newOutlet()) {
            deliver(outlet, TestAttempts.first("payload.bin", bytes), new TestPayload(bytes));
        }
        assertReceived(List.of(bytes));
    }

    @Test
    public void deliversMessagesWithOddNames() throws Exception {
        List<byte[]> sent = new ArrayList<>();
        try (Outlet outlet = newOutlet()) {
            for (String name : List.of(
                    "two words.txt",
                    "Gr\u00fc\u00dfe \u6587\u4ef6.txt",
                    "100% a+b&c=d#e?.txt",
                    "it's \"quoted\";.txt",
                    "${body}{{name}}.txt",
                    "-rf",
                    "no-extension")) {
                byte[] bytes = content(100, sent.size());
                deliver(outlet, TestAttempts.first(name, bytes), new TestPayload(bytes));
                sent.add(bytes);
            }
        }
        assertReceived(sent);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 6 * ContractSupport.MIB + 1})
    public void leavesNoVisibleDataIfThePayloadFails(int size) throws Exception {
        byte[] bytes = content(size, 1);
        Attempt attempt = TestAttempts.first("payload.bin", bytes);
        try (Outlet outlet = newOutlet()) {
            failureOf(outlet, attempt, TestPayload.damaged(bytes));
            assertReceived(List.of());

            deliver(outlet, TestAttempts.next(attempt), new TestPayload(bytes));
        }
        assertReceived(List.of(bytes));
    }

    /** The node crashes after the outlet has returned, and before the commit. */
    @Test
    public void aRepeatAfterACrashMakesNoSecondCopy() throws Exception {
        byte[] bytes = content(1_000, 1);
        Attempt attempt = TestAttempts.first("payload.bin", bytes);
        try (Outlet outlet = newOutlet()) {
            ContractSupport.rollBack(this::inTransaction, () -> send(outlet, attempt, new TestPayload(bytes)));
        }
        if (isTransactional()) {
            assertReceived(List.of());
        }
        try (Outlet restarted = newOutlet()) {
            deliver(restarted, TestAttempts.next(attempt), new TestPayload(bytes));
        }
        assertThat(receivedSummaries())
                .containsOnly(ContractSupport.summary(bytes))
                .hasSizeBetween(1, mayDuplicate() ? 2 : 1);
    }

    /** An operator ends the delivery while it runs. Only a transactional outlet has to undo its write. */
    @Test
    public void aDiscardedWriteDoesNotStopTheCommit() throws Exception {
        byte[] bytes = content(1_000, 1);
        try (Outlet outlet = newOutlet()) {
            inTransaction(() -> send(outlet, TestAttempts.first("payload.bin", bytes), new TestPayload(bytes))
                    .discard()
                    .close());
        }
        if (isTransactional()) {
            assertReceived(List.of());
        }
    }

    @Test
    public void failsRetryablyWhileTheDestinationIsDown() throws Exception {
        byte[] before = content(1_000, 1);
        byte[] bytes = content(1_000, 2);
        Attempt attempt = TestAttempts.first("during.bin", bytes);
        try (Outlet outlet = newOutlet()) {
            deliver(outlet, TestAttempts.first("before.bin", before), new TestPayload(before));
            stopDestination();
            try {
                assertThat(failureOf(outlet, attempt, new TestPayload(bytes)))
                        .isInstanceOfSatisfying(
                                DeliveryException.class,
                                failure ->
                                        assertThat(failure.error().category()).isEqualTo(Category.TRANSIENT));
            } finally {
                startDestination();
            }
            Attempt retry = TestAttempts.next(attempt);
            try {
                deliver(outlet, retry, new TestPayload(bytes));
            } catch (DeliveryException e) {
                // A connection pool may report one more failure, of a connection that it began during the outage.
                assertThat(e.error().category()).isEqualTo(Category.TRANSIENT);
                deliver(outlet, TestAttempts.next(retry), new TestPayload(bytes));
            }
        }
        assertReceived(List.of(before, bytes));
    }

    @Test
    public void deliversOnSeveralThreadsAtOnce() throws Exception {
        List<byte[]> sent = new ArrayList<>();
        List<Work> deliveries = new ArrayList<>();
        ContractSupport.Event meeting = ContractSupport.barrierForAllThreads();
        try (Outlet outlet = newOutlet()) {
            for (int i = 0; i < ContractSupport.THREADS; i++) {
                byte[] bytes = content(200_000, i);
                Attempt attempt = TestAttempts.first("payload-" + i + ".bin", bytes);
                Payload payload =
                        new TestPayload(() -> ContractSupport.streamWithEvent(bytes, bytes.length / 2, meeting));
                deliveries.add(() -> deliver(outlet, attempt, payload));
                sent.add(bytes);
            }
            ContractSupport.runConcurrently(deliveries);
        }
        assertReceived(sent);
    }

    private void deliver(Outlet outlet, Attempt attempt, Payload payload) throws Exception {
        inTransaction(() -> send(outlet, attempt, payload));
    }

    private static Outlet.Written send(Outlet outlet, Attempt attempt, Payload payload)
            throws DeliveryException, IOException {
        Outlet.Result result = outlet.send(attempt, payload);
        assertThat(result).isInstanceOf(Outlet.Written.class);
        return (Outlet.Written) result;
    }

    /** Makes an attempt that must fail. Its transaction commits, as it does when a node records the failure. */
    private Throwable failureOf(Outlet outlet, Attempt attempt, Payload payload) throws Exception {
        List<Throwable> failures = new ArrayList<>();
        inTransaction(() -> Optional.ofNullable(catchThrowable(() -> outlet.send(attempt, payload)))
                .ifPresent(failures::add));
        assertThat(failures)
                .withFailMessage("The outlet reported success, but the attempt must fail")
                .isNotEmpty();
        return failures.get(0);
    }

    private void assertReceived(List<byte[]> expected) throws Exception {
        assertThat(receivedSummaries())
                .as("what the destination shows")
                .containsExactlyInAnyOrderElementsOf(
                        expected.stream().map(ContractSupport::summary).toList());
    }

    private List<String> receivedSummaries() throws Exception {
        return received().stream().map(ContractSupport::summary).toList();
    }
}
