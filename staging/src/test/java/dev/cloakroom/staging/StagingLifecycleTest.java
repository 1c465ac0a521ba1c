package dev.cloakroom.staging;

import static dev.cloakroom.staging.StagingFixture.OTHER;
import static dev.cloakroom.staging.StagingFixture.bytes;
import static dev.cloakroom.staging.StagingFixture.cleanUp;
import static dev.cloakroom.staging.StagingFixture.completedDrafts;
import static dev.cloakroom.staging.StagingFixture.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.staging.folder.FolderStoreDefinition;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The life of drafts and payloads, as far as it is the same in every store. */
class StagingLifecycleTest {
    private final XaFixture rig = XaFixture.SHARED;

    private final TestStoreContext context = new TestStoreContext();
    private PayloadStore store;
    private StagingFixture fixture;
    private Staging staging;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        store = new FolderStoreDefinition(root).open(context, true);
        fixture = new StagingFixture(store);
        staging = fixture.staging;
    }

    @AfterEach
    void close() {
        context.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, (5 << 20) + 1})
    void aCommittedPayloadPassesItsChecksum(int size) throws IOException {
        CompletedDraft written = fixture.committed(bytes(size));

        try (InputStream payload =
                staging.reader().open(written.id(), size, written.digest().crc32c())) {
            assertThat(Arrays.mismatch(payload.readAllBytes(), bytes(size))).isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 300_001, 600_000})
    void aResumedDraftContinuesItsChecksumFromTheCheckpoint(int offset) throws IOException {
        byte[] bytes = bytes(600_000);
        try (Staging.Lease lease = staging.begin("store", null)) {
            DigestCalculator checksums = new DigestCalculator(false);
            ContentDigest digest;
            try (DraftOutput out = lease.open(checksums)) {
                out.write(bytes, 0, offset);
                out.checkpoint().run();
                digest = checksums.digest();
                out.write(new byte[100_000]);
            }
            try (DraftOutput out = lease.open(DigestCalculator.resumeFrom(digest))) {
                out.write(bytes, offset, bytes.length - offset);
                digest = out.finish(true);
            }
            try (InputStream draft = staging.reader().openDraft(lease.draft(), digest)) {
                assertThat(Arrays.mismatch(draft.readAllBytes(), bytes)).isEqualTo(-1);
            }
        }
        fixture.assertEmpty();
    }

    @Test
    void anUnreachableStoreIsNotCalledForEachPayload() throws IOException {
        for (int i = 0; i < 20; i++) {
            fixture.committed(bytes(1));
        }
        Jdbi.create(rig.plain).useHandle(handle -> handle.execute("UPDATE cloakroom.payload SET state = 'released'"));
        List<String> calls = new ArrayList<>();
        PayloadStore unreachable = (PayloadStore) Proxy.newProxyInstance(
                PayloadStore.class.getClassLoader(), new Class<?>[] {PayloadStore.class}, (self, method, arguments) -> {
                    calls.add(method.getName());
                    throw new IOException("The store is unreachable");
                });
        assertThatThrownBy(() -> cleanUp(fixture.stagingOf(unreachable, XaFixture.NODE_INSTANCE_ID, Clock.systemUTC())))
                .hasMessage("The store is unreachable");
        assertThat(calls).containsExactly("delete", "identity");

        cleanUp(staging);
        fixture.assertEmpty();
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
        cleanUp(fixture.stagingOf(OTHER, Clock.systemUTC()));
        assertThat(fixture.ids()).containsExactly(lease.draft().id());
        assertThat(staging.resume(lease.draft(), null, 0)).isEmpty();
        assertThat(fixture.stagingOf(OTHER, Clock.systemUTC()).resume(lease.draft(), null, 0))
                .isEmpty();

        cleanUp(fixture.stagingOf(XaFixture.NODE_INSTANCE_ID, Clock.systemUTC()));
        fixture.assertEmpty();
        assertThatThrownBy(() -> rig.commit(() -> staging.enlist(completedDrafts(lease, 600_000))))
                .hasMessageContaining("was discarded");
    }

    @Test
    void deletesTheDraftOfAnUnresponsiveNodeWhenItsLeaseExpires() throws IOException {
        write(staging.begin("store", null), bytes(10));
        cleanUp(fixture.stagingOf(OTHER, Clock.offset(Clock.systemUTC(), Duration.ofHours(2))));
        fixture.assertEmpty();
    }

    @Test
    void keepsAHandedOverPayloadUntilItsFileHasItsName() throws IOException {
        UUID id = fixture.committed(bytes(10)).id();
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
        assertThat(rig.catalog.payloads().leaseReleasedAfter("store", new UUID(0, 0), 1, "test", Instant.now()))
                .hasSize(1);
    }
}
