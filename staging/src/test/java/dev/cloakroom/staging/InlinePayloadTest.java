package dev.cloakroom.staging;

import static dev.cloakroom.staging.StagingFixture.bytes;
import static dev.cloakroom.staging.StagingFixture.completedDrafts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.staging.encryption.EncryptedStore;
import dev.cloakroom.staging.encryption.KeyFile;
import dev.cloakroom.staging.encryption.StoreKeys;
import dev.cloakroom.staging.folder.FolderStoreDefinition;
import dev.cloakroom.staging.inline.InlineAwareStore;
import dev.cloakroom.staging.inline.InlineCapacity;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InlinePayloadTest {
    private static final int LIMIT = 32 * 1024;

    private final XaFixture rig = XaFixture.SHARED;
    private final TestStoreContext context = new TestStoreContext();

    @TempDir
    private Path home;

    private PayloadStore folder;
    private PayloadStore inlineAware;
    private Staging staging;
    private QuotaManager.Limit dataDisk = QuotaManager.Limit.NONE;

    @BeforeEach
    void open() throws IOException {
        rig.server.execute("TRUNCATE cloakroom.payload, cloakroom.quota_total CASCADE");
        folder = new FolderStoreDefinition(home.resolve("store")).open(context, true);
        inlineAware = new InlineAwareStore(folder, rig.catalog.inlinePayloads());
        staging = staging(inlineAware, true, null);
    }

    @AfterEach
    void close() {
        context.close();
        rig.server.execute("TRUNCATE cloakroom.payload, cloakroom.quota_total CASCADE");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 8_100, LIMIT, LIMIT + 1})
    void aPayloadUpToTheLimitHasNoFileAndReadsLikeAnyOther(int size) throws IOException {
        CompletedDraft payload = commit(bytes(size));

        assertThat(folder.holds(payload.id(), size)).isEqualTo(size > LIMIT);
        assertThat(staging.reader().file(payload.draft(), size).isPresent()).isEqualTo(size > LIMIT);
        assertThat(inlineAware.holds(payload.id(), size)).isTrue();
        assertThat(inlineAware.holds(payload.id(), size + 1L)).isFalse();
        assertThat(read(payload)).isEqualTo(bytes(size));
        assertThat(staging.reader().openFrom(payload.id(), size / 2))
                .hasBinaryContent(Arrays.copyOfRange(bytes(size), size / 2, size));
    }

    @Test
    void turningItOffAffectsOnlyNewPayloads() throws IOException {
        CompletedDraft earlier = commit(bytes(10));
        staging = staging(inlineAware, false, null);
        CompletedDraft later = commit(bytes(11));

        assertThat(read(earlier)).isEqualTo(bytes(10));
        assertThat(staging.reader().file(earlier.draft(), 10)).isEmpty();
        assertThat(staging.reader().file(later.draft(), 11).orElseThrow()).hasBinaryContent(bytes(11));
    }

    @Test
    void deletionRemovesInlineAndOtherPayloadsOfOnePage() throws IOException {
        commit(bytes(10));
        CompletedDraft large = commit(bytes(LIMIT + 1));
        rig.server.execute("UPDATE cloakroom.payload SET state = 'released'");

        StagingFixture.cleanUp(staging);

        assertThat(rig.count("cloakroom.payload") + rig.count("cloakroom.inline_payload"))
                .isZero();
        assertThat(folder.holds(large.id(), LIMIT + 1)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRollbackLeavesNothingAndTheCommitCanBeTriedAgainButNotRepeated(boolean needsRow) throws IOException {
        try (Staging.Lease lease = staging.beginWithSize("store", null, 10, needsRow)) {
            StagingFixture.write(lease, bytes(10));
            rig.rollBack(() -> staging.enlist(completedDrafts(lease, 10)));
        }
        assertThat(rig.count("cloakroom.payload") + rig.count("cloakroom.inline_payload"))
                .isZero();

        try (Staging.Lease lease = staging.beginWithSize("store", null, 10, needsRow)) {
            StagingFixture.write(lease, bytes(10));
            rig.rollBack(() -> staging.enlist(completedDrafts(lease, 10)));
            rig.commit(() -> staging.enlist(completedDrafts(lease, 10)));
            assertThatThrownBy(() -> rig.commit(() -> staging.enlist(completedDrafts(lease, 10))))
                    .isInstanceOf(IllegalStateException.class);
        }
        assertThat(
                        rig.count(
                                "cloakroom.payload JOIN cloakroom.inline_payload USING (id) WHERE state = 'staged' AND size = 10"))
                .isOne();
    }

    /** Otherwise a sender who was told of success would be told that the message does not exist. */
    @Test
    void aPayloadWithoutADraftRowIsKnownToBeCommittingWhileItsBranchIsPrepared() throws IOException {
        List<Boolean> isCommitting = new ArrayList<>();
        try (Staging.Lease lease = staging.beginWithSize("store", null, 10, false)) {
            Runnable look = () ->
                    isCommitting.add(staging.isBeingCommitted(lease.draft().id()));
            StagingFixture.write(lease, bytes(10));
            look.run();
            rig.commit(() -> {
                XaPhaseHook.enlist("commit", look::run);
                staging.enlist(completedDrafts(lease, 10));
            });
            look.run();
        }
        assertThat(isCommitting).containsExactly(false, true, false);
    }

    @ParameterizedTest
    @ValueSource(ints = {LIMIT + 1, 2 * LIMIT})
    void moreBytesThanDeclaredAreRefused(int size) {
        try (Staging.Lease lease = staging.beginWithSize("store", null, 10, false)) {
            assertThatThrownBy(() -> rig.commit(() -> {
                        StagingFixture.write(lease, bytes(size));
                        staging.enlist(completedDrafts(lease, size));
                    }))
                    .hasMessageContaining("declared length");
        }
    }

    @Test
    void aSmallPayloadGoesToItsStoreIfTheDatabasesDiskIsShortOfSpace() throws IOException {
        dataDisk = new QuotaManager.Limit(
                null,
                new DiskSpace(home, DurableFiles.device(home)),
                home.toFile().getUsableSpace() / 2 * 3);
        staging = staging(inlineAware, true, null);

        assertThat(folder.holds(commit(bytes(10)).id(), 10)).isTrue();
    }

    @Test
    void theTableTakesNoMoreWhileItIsAtItsLimit() throws IOException {
        long empty = rig.catalog.inlinePayloads().tableSize();
        commit(bytes(LIMIT));
        assertThat(rig.catalog.inlinePayloads().tableSize()).isGreaterThan(empty + LIMIT);

        AtomicLong size = new AtomicLong(256L << 20);
        AtomicLong seconds = new AtomicLong(1_000);
        InstantSource time = () -> Instant.ofEpochSecond(seconds.incrementAndGet());
        InlineCapacity capacity = new InlineCapacity(size::getAndDecrement, time.withZone(ZoneOffset.UTC));
        assertThat(List.of(capacity.hasRoom(), capacity.hasRoom())).containsExactly(false, true);
    }

    @Test
    void draftsAndPayloadsCountAgainstTheQuota() throws IOException {
        staging = staging(inlineAware, true, 250L);
        commit(bytes(100));
        try (Staging.Lease running = staging.beginWithSize("store", null, 100, false)) {
            running.reserveSpace(100, 0);

            assertThatThrownBy(() -> commit(bytes(100))).hasMessageContaining("has 50 bytes left");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100, LIMIT})
    void anEncryptedStoreEncryptsItAndRecordsItsKey(int size) throws IOException {
        Path keys = KeyFile.create(home.resolve("keys.json")).path();
        staging = staging(
                new EncryptedStore(
                        inlineAware,
                        new StoreKeys("store", keys, "test", rig.catalog.encryption()),
                        rig.catalog.encryption()),
                true,
                null);
        byte[] text = "a".repeat(size).getBytes(UTF_8);

        CompletedDraft payload = commit(text);

        assertThat(read(payload)).isEqualTo(text);
        assertThat(new String(rig.catalog.inlinePayloads().read(payload.id()).orElseThrow(), UTF_8))
                .isNotEmpty()
                .doesNotContain("aaaaaaaa");
        assertThat(rig.count("cloakroom.payload WHERE encryption_key IS NOT NULL"))
                .isOne();
    }

    @Test
    void aDamagedRowFailsItsChecksum() throws IOException {
        CompletedDraft payload = commit(bytes(10));
        rig.server.execute("UPDATE cloakroom.inline_payload SET bytes = set_byte(bytes, 0, get_byte(bytes, 0) # 1)");

        assertThatThrownBy(() -> read(payload)).hasMessageContaining("fails its checksum");
    }

    private CompletedDraft commit(byte[] bytes) throws IOException {
        try (Staging.Lease lease = staging.beginWithSize("store", null, bytes.length, false)) {
            lease.reserveSpace(bytes.length, 0);
            CompletedDraft completed = new CompletedDraft(lease.draft(), null, StagingFixture.write(lease, bytes));
            rig.commit(() -> staging.enlist(List.of(completed)));
            return completed;
        }
    }

    private byte[] read(CompletedDraft payload) throws IOException {
        try (InputStream bytes = staging.reader()
                .open(payload.draft(), payload.digest().size(), payload.digest().crc32c())) {
            return bytes.readAllBytes();
        }
    }

    private Staging staging(PayloadStore outer, boolean isInlineEnabled, Long quota) {
        return new Staging(
                Map.of("store", new LayeredStore(folder, outer, isInlineEnabled)),
                rig.catalog,
                new QuotaManager(
                        Map.of("store", new QuotaManager.Limit(quota, null, 0)),
                        dataDisk,
                        Map::of,
                        rig.catalog.quotas()),
                XaFixture.NODE_INSTANCE_ID,
                () -> {},
                Clock.systemUTC());
    }
}
