package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.xa.NodeInstanceId;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tests that every store must pass. A store's own test class supplies only the wiring. */
abstract class StoreContract {
    private static final NodeInstanceId OTHER = new NodeInstanceId("test-other");

    final XaFixture rig = XaFixture.SHARED;

    private PayloadStore store;
    private Staging staging;

    abstract PayloadStore newStore() throws IOException;

    /** Changes the payload's first byte directly, bypassing the store. */
    abstract void damage(UUID id) throws IOException;

    @BeforeEach
    void open() throws IOException {
        Jdbi.create(rig.plain).useHandle(handle -> handle.execute("TRUNCATE cloakroom.payload, cloakroom.chunk"));
        store = newStore();
        staging = stagingOf(XaFixture.NODE_INSTANCE_ID, Clock.systemUTC());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 8095, 8096, 8097, 32 * 8096, 32 * 8096 + 1, 64 * 8096, 5 << 20, (5 << 20) + 1})
    void readsBackWhatWasCommitted(int size) throws IOException {
        byte[] bytes = bytes(size);
        CompletedDraft written = committed(bytes);

        assertThat(store.holds(written.id(), size)).isTrue();
        assertThat(store.holds(written.id(), size + 1L)).isFalse();
        try (InputStream payload =
                staging.open(written.id(), size, written.digest().crc32c())) {
            assertThat(payload.readAllBytes()).isEqualTo(bytes);
        }
        for (int offset : new int[] {size / 3, Math.max(0, size - 1), size}) {
            try (InputStream rest = store.open(written.id(), offset)) {
                assertThat(rest.readAllBytes()).isEqualTo(Arrays.copyOfRange(bytes, offset, size));
            }
        }
    }

    @Test
    void keepsNothingOfARollback() throws IOException {
        try (Staging.Lease lease = staging.begin("store", null)) {
            write(lease, bytes(600_000));
            rig.rollBack(() -> staging.enlist(completedDrafts(lease, 600_000)));
        }
        assertEmpty();
    }

    @Test
    void keepsNothingOfADraftThatIsLeftUnfinished() throws IOException {
        try (Staging.Lease lease = staging.begin("store", null);
                DraftOutput out = lease.open(new DigestCalculator(true))) {
            out.write(bytes(600_000));
        }
        assertEmpty();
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
    void resumesAtACheckpointAndDiscardsLaterBytes(int offset, boolean wasFinished) throws IOException {
        byte[] bytes = bytes(11_000_000);
        try (Staging.Lease lease = staging.begin("store", null)) {
            DigestCalculator checksums = new DigestCalculator(false);
            ContentDigest synced;
            try (DraftOutput out = lease.open(checksums)) {
                for (int[] piece : new int[][] {{0, offset / 2}, {offset / 2, offset - offset / 2}}) {
                    if (piece[1] > 0) {
                        out.write(bytes, piece[0], piece[1]);
                        out.checkpoint().run();
                    }
                }
                synced = checksums.digest();
                out.write(new byte[6_000_000]);
                if (wasFinished) {
                    out.finish(false);
                }
            }
            ContentDigest digest;
            try (DraftOutput out = lease.open(DigestCalculator.resumeFrom(synced))) {
                out.write(bytes, offset, bytes.length - offset);
                digest = out.finish(true);
            }
            try (InputStream draft = staging.openDraft(lease.draft(), digest)) {
                assertThat(Arrays.mismatch(draft.readAllBytes(), bytes)).isEqualTo(-1);
            }
            assertThatThrownBy(() -> store.draft(lease.draft().id(), bytes.length + 1L))
                    .isInstanceOf(PayloadException.class);
        }
        assertEmpty();
    }

    /** The requests end at and next to the boundaries of chunks and parts. The last request finishes the draft. */
    @ParameterizedTest
    @CsvSource({"1, 5242880", "5242880, 10485760", "5242879, 5242881", "8096, 259072"})
    void keepsNothingOfRequestsThatWereRefused(int first, int second) throws IOException {
        byte[] bytes = bytes(11_000_000);
        try (Staging.Lease lease = staging.begin("store", null)) {
            ContentDigest digest = new DigestCalculator(false).digest();
            for (int end : new int[] {first, second, bytes.length}) {
                try (DraftOutput refused = lease.open(DigestCalculator.resumeFrom(digest))) {
                    refused.write(new byte[bytes.length - (int) digest.size()]);
                }
                DigestCalculator checksums = DigestCalculator.resumeFrom(digest);
                try (DraftOutput out = lease.open(checksums)) {
                    out.write(bytes, (int) digest.size(), end - (int) digest.size());
                    out.checkpoint().run();
                    digest = end == bytes.length ? out.finish(true) : checksums.digest();
                }
            }
            try (InputStream draft = staging.openDraft(lease.draft(), digest)) {
                assertThat(Arrays.mismatch(draft.readAllBytes(), bytes)).isEqualTo(-1);
            }
        }
    }

    @Test
    void anUnreachableStoreIsNotCalledForEachPayload() throws IOException {
        for (int i = 0; i < 20; i++) {
            committed(bytes(1));
        }
        Jdbi.create(rig.plain).useHandle(handle -> handle.execute("UPDATE cloakroom.payload SET state = 'released'"));
        List<String> calls = new ArrayList<>();
        PayloadStore reachable = store;
        store = (PayloadStore) Proxy.newProxyInstance(
                PayloadStore.class.getClassLoader(), new Class<?>[] {PayloadStore.class}, (self, method, arguments) -> {
                    calls.add(method.getName());
                    throw new IOException("The store is unreachable");
                });
        assertThatThrownBy(() -> cleanUp(stagingOf(XaFixture.NODE_INSTANCE_ID, Clock.systemUTC())))
                .hasMessage("The store is unreachable");
        assertThat(calls).containsExactly("delete", "identity");

        store = reachable;
        cleanUp(staging);
        assertEmpty();
    }

    @Test
    void deletesTheDraftOfAFencedNodeAtOnce() throws IOException {
        rig.catalog.nodes().join(OTHER.id(), "other");
        try (DraftOutput out =
                stagingOf(OTHER, Clock.systemUTC()).begin("store", null).open(new DigestCalculator(false))) {
            out.write(bytes(6_000_000));
            out.checkpoint().run();
        }
        cleanUp(staging);
        assertThat(ids()).isNotEmpty();

        rig.catalog.nodes().fence(OTHER.id());
        cleanUp(staging);
        assertEmpty();
    }

    @Test
    void aDraftSurvivesARollbackAndIsCommittedLater() throws IOException {
        try (Staging.Lease lease = staging.begin("store", null)) {
            write(lease, bytes(10));
            rig.rollBack(() -> staging.enlist(completedDrafts(lease, 10)));
            rig.commit(() -> staging.enlist(completedDrafts(lease, 10)));
            assertThat(store.holds(lease.draft().id(), 10)).isTrue();
        }
    }

    @Test
    void deletesADraftLeftByACrashButNotOneBeingWritten() throws IOException {
        Staging.Lease lease = staging.begin("store", null);
        write(lease, bytes(600_000));
        cleanUp(staging);
        cleanUp(stagingOf(OTHER, Clock.systemUTC()));
        assertThat(ids()).containsExactly(lease.draft().id());
        assertThat(staging.resume(lease.draft(), null, 0)).isEmpty();
        assertThat(stagingOf(OTHER, Clock.systemUTC()).resume(lease.draft(), null, 0))
                .isEmpty();

        cleanUp(stagingOf(XaFixture.NODE_INSTANCE_ID, Clock.systemUTC()));
        assertEmpty();
        assertThatThrownBy(() -> rig.commit(() -> staging.enlist(completedDrafts(lease, 600_000))))
                .hasMessageContaining("was discarded");
    }

    @Test
    void deletesTheDraftOfAnUnresponsiveNodeWhenItsLeaseExpires() throws IOException {
        write(staging.begin("store", null), bytes(10));
        cleanUp(stagingOf(OTHER, Clock.offset(Clock.systemUTC(), Duration.ofHours(2))));
        assertEmpty();
    }

    @Test
    void deletionIsRepeatableAndThePayloadIsThenMissing() throws IOException {
        UUID kept = committed(bytes(10)).id();
        UUID id = committed(bytes(100_000)).id();
        store.delete(List.of(id));
        store.delete(List.of(id));

        assertThat(ids()).containsExactly(kept);
        assertThatThrownBy(() -> store.open(id, 0))
                .isInstanceOf(PayloadException.class)
                .hasMessageContaining("not in its store");
    }

    @Test
    void keepsAHandedOverPayloadUntilItsFileHasItsName() throws IOException {
        UUID id = committed(bytes(10)).id();
        Jdbi jdbi = Jdbi.create(rig.plain);
        jdbi.useHandle(handle -> handle.execute("""
                UPDATE cloakroom.payload SET state = 'released';
                INSERT INTO cloakroom.message (id, inbox, name, size, crc32c, content_type, properties, batch, received_at)
                SELECT id, '', '', 10, '', '', '{}', id, now() FROM cloakroom.payload;
                INSERT INTO cloakroom.delivery (id, message, outlet, state, created_at, changed_at, delivered_by)
                SELECT id, id, 'out', 'delivered', now(), now(), 'unfinished' FROM cloakroom.payload;
                INSERT INTO cloakroom.transaction_log VALUES ('unfinished', 'another', '')"""));
        try {
            cleanUp(staging);
            assertThat(store.holds(id, 10)).isTrue();
        } finally {
            jdbi.useHandle(handle -> handle.execute("DELETE FROM cloakroom.transaction_log WHERE id = 'unfinished'"));
        }
        assertThat(rig.catalog.payloads().findReleasedAfter("store", new UUID(0, 0), 1))
                .hasSize(1);
    }

    @Test
    void withholdsTheEndOfADamagedPayload() throws IOException {
        CompletedDraft written = committed(bytes(300_000));
        damage(written.id());

        ByteArrayOutputStream received = new ByteArrayOutputStream();
        try (InputStream payload =
                staging.open(written.id(), 300_000, written.digest().crc32c())) {
            assertThatThrownBy(() -> payload.transferTo(received)).hasMessageContaining("fails its checksum");
        }
        assertThat(received.size()).isLessThan(300_000);
    }

    private Staging stagingOf(NodeInstanceId node, Clock clock) {
        return new Staging(
                Map.of("store", store),
                rig.catalog,
                new QuotaManager(Map.of(), QuotaManager.Limit.NONE, Map::of, rig.catalog.quotas()),
                node,
                () -> {},
                clock);
    }

    private static void cleanUp(Staging staging) throws IOException {
        staging.releaseAbandonedDrafts();
        staging.deleteReleased("store", id -> {});
    }

    private CompletedDraft committed(byte[] bytes) throws IOException {
        try (Staging.Lease lease = staging.begin("store", null)) {
            ContentDigest digest = write(lease, bytes);
            rig.commit(() -> staging.enlist(completedDrafts(lease, bytes.length)));
            return new CompletedDraft(lease.draft(), null, digest);
        }
    }

    private static ContentDigest write(Staging.Lease lease, byte[] bytes) throws IOException {
        try (DraftOutput out = lease.open(new DigestCalculator(true))) {
            out.write(bytes);
            return out.finish(false);
        }
    }

    private void assertEmpty() throws IOException {
        assertThat(ids()).isEmpty();
        assertThat(rig.count("cloakroom.payload")).isZero();
    }

    private List<UUID> ids() throws IOException {
        try (Stream<UUID> ids = store.ids()) {
            return ids.distinct().toList();
        }
    }

    private static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    private static List<CompletedDraft> completedDrafts(Staging.Lease lease, long size) {
        return List.of(new CompletedDraft(lease.draft(), null, new ContentDigest(size, "", null)));
    }
}
