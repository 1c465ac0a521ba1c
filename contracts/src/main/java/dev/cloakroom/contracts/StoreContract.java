package dev.cloakroom.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tests that every store must pass. Extend it, and supply the store. */
@Timeout(120)
public abstract class StoreContract {
    /** More than two of the smallest parts that S3 allows. */
    private static final int LARGE = 11_000_000;

    /** Opens the store. A second call in one test opens the same place again, as a restart of the node does. */
    protected abstract PayloadStore newStore() throws Exception;

    /**
     * Runs the work in a transaction on this thread. If the work throws, it rolls back and throws that exception, or
     * wraps it. Override it if {@link PayloadStore#enlist} uses the transaction.
     */
    protected void inTransaction(Work work) throws Exception {
        work.run();
    }

    /** The sizes are at and next to the boundaries of the chunks and parts of the built-in stores. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 8095, 8096, 8097, 32 * 8096, 32 * 8096 + 1, 64 * 8096, 5 << 20, (5 << 20) + 1})
    public void readsBackWhatWasCommitted(int size) throws Exception {
        PayloadStore store = newStore();
        byte[] bytes = bytes(size);
        UUID id = commit(store, bytes);

        assertThat(store.holds(id, size)).isTrue();
        assertThat(store.holds(id, size + 1L)).isFalse();
        for (int offset : new int[] {0, size / 3, Math.max(0, size - 1), size}) {
            assertReads(store, id, offset, bytes);
        }
    }

    @Test
    public void keepsItsIdentityAndPayloadsAcrossARestart() throws Exception {
        PayloadStore store = newStore();
        String identity = store.identity();
        UUID id = commit(store, bytes(10));

        PayloadStore restarted = newStore();
        assertThat(restarted.identity()).isNotBlank().isEqualTo(identity);
        assertReads(restarted, id, 0, bytes(10));
    }

    @ParameterizedTest
    @CsvSource({
        "0, false",
        "1, false",
        "8096, false",
        "300001, true",
        "5242880, false",
        "6000000, false",
        "6000000, true",
        "11000000, false"
    })
    public void resumesAtACheckpointAndDiscardsLaterBytes(int offset, boolean wasFinished) throws Exception {
        byte[] bytes = bytes(LARGE);
        UUID id = Ids.next();
        try (PayloadStore.Draft draft = newStore().draft(id, 0)) {
            for (int[] piece : new int[][] {{0, offset / 2}, {offset / 2, offset - offset / 2}}) {
                if (piece[1] > 0) {
                    draft.write(bytes, piece[0], piece[1]);
                    draft.checkpoint().run();
                }
            }
            draft.write(new byte[6_000_000], 0, 6_000_000);
            if (wasFinished) {
                draft.finish(false);
            }
        }

        PayloadStore restarted = newStore();
        try (PayloadStore.Draft draft = restarted.draft(id, offset)) {
            draft.write(bytes, offset, LARGE - offset);
            draft.finish(true);
        }
        assertReads(restarted, id, 0, bytes);
        assertThatThrownBy(() -> restarted.draft(id, LARGE + 1L).close()).isInstanceOf(PayloadException.class);
        assertDeletes(restarted, id);
    }

    /** The requests end at and next to the boundaries of chunks and parts. The last request finishes the draft. */
    @ParameterizedTest
    @CsvSource({"1, 5242880", "5242880, 10485760", "5242879, 5242881", "8096, 259072"})
    public void keepsNothingOfRequestsThatWereRefused(int first, int second) throws Exception {
        PayloadStore store = newStore();
        byte[] bytes = bytes(LARGE);
        UUID id = Ids.next();
        int offset = 0;
        for (int end : new int[] {first, second, LARGE}) {
            try (PayloadStore.Draft refused = store.draft(id, offset)) {
                refused.write(new byte[LARGE - offset], 0, LARGE - offset);
            }
            try (PayloadStore.Draft draft = store.draft(id, offset)) {
                draft.write(bytes, offset, end - offset);
                draft.checkpoint().run();
                if (end == LARGE) {
                    draft.finish(true);
                }
            }
            offset = end;
        }
        assertReads(store, id, 0, bytes);
        assertDeletes(store, id);
    }

    @Test
    public void aDraftSurvivesARollbackAndIsCommittedLater() throws Exception {
        PayloadStore store = newStore();
        UUID id = finishDraft(store, bytes(10));

        ContractSupport.rollBack(this::inTransaction, () -> store.enlist(id, 10));
        assertReads(store, id, 0, bytes(10));

        inTransaction(() -> store.enlist(id, 10));
        assertReads(store, id, 0, bytes(10));
    }

    @Test
    public void refusesToCommitADraftThatIsMissingOrHasAnotherSize() throws Exception {
        PayloadStore store = newStore();
        UUID id = finishDraft(store, bytes(10));

        inTransaction(() -> {
            assertThatThrownBy(() -> store.enlist(id, 11)).isInstanceOf(IOException.class);
            assertThatThrownBy(() -> store.enlist(Ids.next(), 0)).isInstanceOf(IOException.class);
        });
    }

    @Test
    public void listsAndDeletesAnUnfinishedDraft() throws Exception {
        PayloadStore store = newStore();
        UUID id = Ids.next();
        try (PayloadStore.Draft draft = store.draft(id, 0)) {
            draft.write(bytes(600_000), 0, 600_000);
            draft.checkpoint().run();
        }
        assertDeletes(store, id);
    }

    @Test
    public void deletionIsRepeatableAndThePayloadIsThenMissing() throws Exception {
        PayloadStore store = newStore();
        UUID kept = commit(store, bytes(10));
        UUID id = commit(store, bytes(100_000));
        assertDeletes(store, id);
        store.delete(List.of(id));

        assertThat(store.holds(id, 100_000)).isFalse();
        assertThatThrownBy(() -> store.open(id, 0).close())
                .isInstanceOfSatisfying(
                        PayloadException.class,
                        failure -> assertThat(failure.code()).isEqualTo(ErrorCode.PAYLOAD_MISSING));
        assertThat(ids(store)).contains(kept);
        assertReads(store, kept, 0, bytes(10));
    }

    @Test
    public void writesDraftsOnSeveralThreadsAtOnce() throws Exception {
        PayloadStore store = newStore();
        ContractSupport.Event meeting = ContractSupport.barrierForAllThreads();
        List<Work> uploads = new ArrayList<>();
        for (int i = 0; i < ContractSupport.THREADS; i++) {
            byte[] bytes = bytes(200_000 + i);
            UUID id = Ids.next();
            uploads.add(() -> {
                try (PayloadStore.Draft draft = store.draft(id, 0)) {
                    draft.write(bytes, 0, 100_000);
                    meeting.happen();
                    draft.write(bytes, 100_000, bytes.length - 100_000);
                    draft.finish(false);
                }
                inTransaction(() -> store.enlist(id, bytes.length));
                assertReads(store, id, 0, bytes);
            });
        }
        ContractSupport.runConcurrently(uploads);
    }

    private UUID commit(PayloadStore store, byte[] bytes) throws Exception {
        UUID id = finishDraft(store, bytes);
        inTransaction(() -> store.enlist(id, bytes.length));
        return id;
    }

    private static UUID finishDraft(PayloadStore store, byte[] bytes) throws IOException {
        UUID id = Ids.next();
        try (PayloadStore.Draft draft = store.draft(id, 0, bytes.length)) {
            draft.write(bytes, 0, bytes.length);
            draft.finish(false);
        }
        return id;
    }

    private static void assertReads(PayloadStore store, UUID id, int offset, byte[] whole) throws IOException {
        try (InputStream rest = store.open(id, offset)) {
            assertThat(Arrays.mismatch(rest.readAllBytes(), Arrays.copyOfRange(whole, offset, whole.length)))
                    .as("the first wrong byte when reading from offset %d", offset)
                    .isEqualTo(-1);
        }
    }

    private static void assertDeletes(PayloadStore store, UUID id) throws IOException {
        assertThat(ids(store)).contains(id);
        store.delete(List.of(id));
        assertThat(ids(store)).doesNotContain(id);
    }

    private static List<UUID> ids(PayloadStore store) throws IOException {
        try (Stream<UUID> ids = store.ids()) {
            return ids.toList();
        }
    }

    private static byte[] bytes(int size) {
        return ContractSupport.randomBytes(size, size);
    }
}
