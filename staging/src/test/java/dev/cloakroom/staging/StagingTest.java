package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.sql.payload.PayloadDao.Location;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StagingTest {
    private final XaFixture rig = XaFixture.SHARED;
    private final Jdbi database = Jdbi.create(rig.plain);
    private final Staging staging = new Staging(
            Map.of(),
            rig.catalog,
            new QuotaManager(Map.of(), QuotaManager.Limit.NONE, Map::of, rig.catalog.quotas()),
            XaFixture.NODE_INSTANCE_ID,
            () -> {},
            Clock.systemUTC());
    private volatile boolean running = true;

    @AfterEach
    void cleanUp() {
        database.useHandle(handle -> handle.execute("TRUNCATE cloakroom.upload, cloakroom.payload CASCADE"));
    }

    @Test
    void maintenanceNeverMakesADraftLookBusyToARequest() {
        Location draft = heldByAnUpload();
        CompletableFuture<Void> maintenance = CompletableFuture.runAsync(() -> {
            while (running) {
                staging.releaseAbandonedDrafts();
                staging.renewLeases();
            }
        });
        try {
            for (int request = 0; request < 200; request++) {
                try (Staging.Lease lease = staging.resume(draft, null, 0).orElseThrow()) {
                    assertThat(staging.isBeingCommitted(lease.draft().id())).isFalse();
                }
            }
        } finally {
            running = false;
            maintenance.join();
        }
    }

    @Test
    void maintenanceSkipsAnUploadThatALostSessionHasLocked() {
        Location draft = heldByAnUpload();
        database.useHandle(
                handle -> handle.execute("UPDATE cloakroom.upload SET expires_at = now() - INTERVAL '1 day'"));

        database.useTransaction(lost -> {
            lost.execute("UPDATE cloakroom.upload SET received = 1");
            staging.releaseAbandonedDrafts();
            assertThat(released()).isEmpty();
        });

        staging.releaseAbandonedDrafts();
        assertThat(released()).containsExactly(draft.id());
    }

    private List<UUID> released() {
        return rig.catalog.payloads().leaseReleasedAfter("store", new UUID(0, 0), 10, "test", Instant.now());
    }

    private Location heldByAnUpload() {
        try (Staging.Lease lease = staging.begin("store", null)) {
            database.useHandle(handle -> handle.execute("""
                    INSERT INTO cloakroom.upload (id, store, inbox, envelope, token, has_url, expires_at)
                    VALUES (?, 'store', 'inbox', '{}', '', TRUE, now() + INTERVAL '1 day')""", lease.draft().id()));
            return lease.draft();
        }
    }
}
