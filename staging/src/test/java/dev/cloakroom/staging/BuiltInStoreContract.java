package dev.cloakroom.staging;

import static dev.cloakroom.staging.StagingFixture.OTHER;
import static dev.cloakroom.staging.StagingFixture.bytes;
import static dev.cloakroom.staging.StagingFixture.cleanUp;
import static dev.cloakroom.staging.StagingFixture.completedDrafts;
import static dev.cloakroom.staging.StagingFixture.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.contracts.StoreContract;
import dev.cloakroom.contracts.Work;
import dev.cloakroom.sql.payload.CompletedDraft;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Adds to the public contract the tests that run each built-in store under {@link Staging} and Narayana. */
abstract class BuiltInStoreContract extends StoreContract {
    final XaFixture rig = XaFixture.SHARED;

    private StagingFixture fixture;
    private Staging staging;

    /** Changes the payload's first byte directly, bypassing the store. */
    abstract void damage(UUID id) throws IOException;

    @Override
    protected void inTransaction(Work work) {
        rig.commit(work);
    }

    @BeforeEach
    void openStaging() throws Exception {
        fixture = new StagingFixture(newStore());
        staging = fixture.staging;
    }

    @Test
    void keepsNothingOfARollback() throws IOException {
        try (Staging.Lease lease = staging.begin("store", null)) {
            write(lease, bytes(600_000));
            rig.rollBack(() -> staging.enlist(completedDrafts(lease, 600_000)));
        }
        fixture.assertEmpty();
    }

    @Test
    void keepsNothingOfADraftThatIsLeftUnfinished() throws IOException {
        try (Staging.Lease lease = staging.begin("store", null);
                DraftOutput out = lease.open(new DigestCalculator(true))) {
            out.write(bytes(600_000));
        }
        fixture.assertEmpty();
    }

    @Test
    void deletesTheDraftOfAFencedNodeAtOnce() throws IOException {
        rig.catalog.nodes().join(OTHER.id(), "other");
        try (DraftOutput out =
                fixture.stagingOf(OTHER, Clock.systemUTC()).begin("store", null).open(new DigestCalculator(false))) {
            out.write(bytes(6_000_000));
            out.checkpoint().run();
        }
        cleanUp(staging);
        assertThat(fixture.ids()).isNotEmpty();

        rig.catalog.nodes().fence(OTHER.id());
        cleanUp(staging);
        fixture.assertEmpty();
    }

    @Test
    void withholdsTheEndOfADamagedPayload() throws IOException {
        CompletedDraft written = fixture.committed(bytes(300_000));
        damage(written.id());

        ByteArrayOutputStream received = new ByteArrayOutputStream();
        try (InputStream payload =
                staging.reader().open(written.id(), 300_000, written.digest().crc32c())) {
            assertThatThrownBy(() -> payload.transferTo(received)).hasMessageContaining("fails its checksum");
        }
        assertThat(received.size()).isLessThan(300_000);
    }
}
