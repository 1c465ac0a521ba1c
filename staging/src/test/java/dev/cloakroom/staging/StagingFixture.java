package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.staging.inline.InlineAwareStore;
import dev.cloakroom.xa.NodeInstanceId;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;

/** A {@link Staging} with one store, named {@code store}, and a catalog that has no payloads. */
final class StagingFixture {
    static final NodeInstanceId OTHER = new NodeInstanceId("test-other");

    final Staging staging;

    private final XaFixture rig = XaFixture.SHARED;
    private final PayloadStore store;

    StagingFixture(PayloadStore store) {
        rig.server.execute("TRUNCATE cloakroom.payload, cloakroom.chunk CASCADE");
        this.store = store;
        this.staging = stagingOf(XaFixture.NODE_INSTANCE_ID, Clock.systemUTC());
    }

    Staging stagingOf(NodeInstanceId node, Clock clock) {
        return stagingOf(store, node, clock);
    }

    Staging stagingOf(PayloadStore store, NodeInstanceId node, Clock clock) {
        return new Staging(
                Map.of(
                        "store",
                        new LayeredStore(store, new InlineAwareStore(store, rig.catalog.inlinePayloads()), true)),
                rig.catalog,
                new QuotaManager(Map.of(), QuotaManager.Limit.NONE, Map::of, rig.catalog.quotas()),
                node,
                () -> {},
                clock);
    }

    static void cleanUp(Staging staging) throws IOException {
        staging.releaseAbandonedDrafts();
        staging.deleteReleased("store", id -> {});
    }

    CompletedDraft committed(byte[] bytes) throws IOException {
        try (Staging.Lease lease = staging.begin("store", null)) {
            ContentDigest digest = write(lease, bytes);
            rig.commit(() -> staging.enlist(completedDrafts(lease, bytes.length)));
            return new CompletedDraft(lease.draft(), null, digest);
        }
    }

    static ContentDigest write(Staging.Lease lease, byte[] bytes) throws IOException {
        try (DraftOutput out = lease.open(new DigestCalculator(true))) {
            out.write(bytes);
            return out.finish(false);
        }
    }

    void assertEmpty() throws IOException {
        assertThat(ids()).isEmpty();
        assertThat(rig.count("cloakroom.payload")).isZero();
    }

    List<UUID> ids() throws IOException {
        try (Stream<UUID> ids = store.ids()) {
            return ids.distinct().toList();
        }
    }

    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    static List<CompletedDraft> completedDrafts(Staging.Lease lease, long size) {
        return List.of(new CompletedDraft(lease.draft(), null, new ContentDigest(size, "", null)));
    }
}
