package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.sql.Payloads;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Clock;
import java.time.Duration;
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
import org.junit.jupiter.params.provider.ValueSource;

/** What every store owes. A store's own test supplies only the wiring. */
abstract class StoreContract {
    final Rig rig = Rig.SHARED;
    private final Payloads payloads = rig.catalog.payloads();
    private Store store;
    private Staging staging;

    abstract Store newStore() throws IOException;

    /** Changes the first byte behind the store's back. */
    abstract void damage(UUID id) throws IOException;

    @BeforeEach
    void open() throws IOException {
        Jdbi.create(rig.plain).useHandle(handle -> handle.execute("TRUNCATE cloakroom.payload, cloakroom.chunk"));
        store = newStore();
        staging = stagingOf(Rig.NODE, Clock.systemUTC());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 8095, 8096, 8097, 32 * 8096, 32 * 8096 + 1, 64 * 8096, 3_000_001})
    void givesBackWhatWasCommitted(int size) throws IOException {
        byte[] bytes = bytes(size);
        Staging.Written written = committed(bytes);

        assertThat(store.holds(written.id(), size)).isTrue();
        assertThat(store.holds(written.id(), size + 1L)).isFalse();
        try (InputStream whole =
                staging.open(written.id(), size, written.checksums().crc32c())) {
            assertThat(whole.readAllBytes()).isEqualTo(bytes);
        }
        for (int offset : new int[] {size / 3, Math.max(0, size - 1), size}) {
            try (InputStream rest = store.open(written.id(), offset)) {
                assertThat(rest.readAllBytes()).isEqualTo(Arrays.copyOfRange(bytes, offset, size));
            }
        }
    }

    @Test
    void keepsNothingOfARollback() throws IOException {
        try (Staging.Written written = staging.write("store", new ByteArrayInputStream(bytes(600_000)), true)) {
            rig.rollBack(written::enlist);
        }
        assertEmpty();
    }

    @Test
    void keepsNothingOfABodyThatBreaksOff() throws IOException {
        InputStream broken = InputStream.nullInputStream();
        broken.close();
        assertThatThrownBy(() -> staging.write(
                        "store", new SequenceInputStream(new ByteArrayInputStream(bytes(600_000)), broken), true))
                .hasMessage("Stream closed");
        assertEmpty();
    }

    @Test
    void sweepsTheDraftOfACrashButNotOneBeingWritten() throws IOException {
        Staging.Written written = staging.write("store", new ByteArrayInputStream(bytes(600_000)), true);
        sweep(staging);
        sweep(stagingOf("other", Clock.systemUTC()));
        assertThat(ids()).containsExactly(written.id());

        sweep(stagingOf(Rig.NODE, Clock.systemUTC()));
        assertEmpty();
        assertThatThrownBy(() -> rig.commit(written::enlist)).hasMessageContaining("given up");
    }

    @Test
    void sweepsTheDraftOfASilentNodeWhenItsLeaseEnds() throws IOException {
        staging.write("store", new ByteArrayInputStream(bytes(10)), true);
        sweep(stagingOf("other", Clock.offset(Clock.systemUTC(), Duration.ofHours(2))));
        assertEmpty();
    }

    @Test
    void deletesRepeatablyAndThenCallsThePayloadMissing() throws IOException {
        UUID kept = committed(bytes(10)).id();
        UUID id = committed(bytes(100_000)).id();
        store.delete(id);
        store.delete(id);

        assertThat(ids()).containsExactly(kept);
        assertThatThrownBy(() -> store.open(id, 0))
                .isInstanceOf(PayloadException.class)
                .hasMessageContaining("not in its store");
    }

    @Test
    void withholdsTheEndOfADamagedPayload() throws IOException {
        Staging.Written written = committed(bytes(300_000));
        damage(written.id());

        ByteArrayOutputStream received = new ByteArrayOutputStream();
        try (InputStream payload =
                staging.open(written.id(), 300_000, written.checksums().crc32c())) {
            assertThatThrownBy(() -> payload.transferTo(received)).hasMessageContaining("fails its checksum");
        }
        assertThat(received.size()).isLessThan(300_000);
    }

    private Staging stagingOf(String node, Clock clock) {
        return new Staging(Map.of("store", store), payloads, node, clock);
    }

    private static void sweep(Staging staging) {
        staging.releaseAbandonedDrafts();
        staging.deleteReleased(id -> {});
    }

    private Staging.Written committed(byte[] bytes) throws IOException {
        try (Staging.Written written = staging.write("store", new ByteArrayInputStream(bytes), true)) {
            rig.commit(written::enlist);
            return written;
        }
    }

    private void assertEmpty() throws IOException {
        assertThat(ids()).isEmpty();
        assertThat(rig.count("cloakroom.payload")).isZero();
    }

    private List<UUID> ids() throws IOException {
        try (Stream<UUID> ids = store.ids()) {
            return ids.toList();
        }
    }

    private static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }
}
