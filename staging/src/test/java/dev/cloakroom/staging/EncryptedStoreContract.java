package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.contracts.StoreContract;
import dev.cloakroom.contracts.Work;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.encryption.EncryptedStore;
import dev.cloakroom.staging.encryption.KeyFile;
import dev.cloakroom.staging.encryption.StoreKeys;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the contract, and the cases of encryption itself, on an encrypted store. */
abstract class EncryptedStoreContract extends StoreContract {
    private static final int SEGMENT = 32 * 1024;

    final XaFixture rig = XaFixture.SHARED;

    @TempDir
    Path keyFolder;

    private PayloadStore plain;

    abstract PayloadStore newPlainStore() throws Exception;

    @BeforeEach
    void createKeys() throws Exception {
        rig.server.execute("TRUNCATE cloakroom.payload CASCADE");
        KeyFile.create(keyFile());
        plain = newPlainStore();
    }

    /** Records each draft in the catalog, as {@link Staging} does. */
    @Override
    protected PayloadStore newStore() throws Exception {
        EncryptedStore store = new EncryptedStore(
                newPlainStore(),
                new StoreKeys("store", keyFile(), "test", rig.catalog.encryption()),
                rig.catalog.encryption());
        return (PayloadStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {PayloadStore.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("draft")
                            && !rig.catalog.audits().isRecorded((UUID) arguments[0])) {
                        rig.catalog
                                .drafts()
                                .addAll(
                                        List.of((UUID) arguments[0]),
                                        "store",
                                        store.primaryKey(),
                                        null,
                                        "test",
                                        Instant.now());
                    }
                    try {
                        return method.invoke(store, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    @Override
    protected void inTransaction(Work work) {
        rig.commit(work);
    }

    @Test
    void readsFromEveryKindOfOffsetWhereverTheCheckpointsWere() throws Exception {
        Random random = new Random(1);
        // The first segment has 40 bytes of header, and each has a tag of 16 bytes.
        int[] lengths = {1, SEGMENT - 57, SEGMENT - 56, SEGMENT - 55, 2 * SEGMENT - 72, 100_000};
        for (int round = 0; round < 8; round++) {
            int[] parts = random.ints(1 + random.nextInt(3), 0, lengths.length)
                    .map(i -> lengths[i])
                    .toArray();
            byte[] bytes = StagingFixture.bytes(IntStream.of(parts).sum());
            UUID id = write(bytes, parts);
            PayloadStore store = newStore();
            int end = 0;
            for (int part : parts) {
                end += part;
                for (int offset : new int[] {
                    end - 1, end, end - random.nextInt(part), Math.min(bytes.length, end - part + SEGMENT - 56)
                }) {
                    assertThat(read(store, id, offset))
                            .as("%s from %d", Arrays.toString(parts), offset)
                            .isEqualTo(Arrays.copyOfRange(bytes, offset, bytes.length));
                }
            }
        }
    }

    @Test
    void aChangedTruncatedOrSwappedPayloadIsCorrupt() throws Exception {
        byte[] bytes = StagingFixture.bytes(3 * SEGMENT);
        UUID id = write(bytes, SEGMENT, SEGMENT, SEGMENT);
        byte[] stored = read(plain, id, 0);
        int part = stored.length / 3;
        List<byte[]> forgeries =
                new ArrayList<>(List.of(bytes, read(plain, write(bytes, SEGMENT, SEGMENT, SEGMENT), 0)));
        IntStream.of(0, 1, 40, SEGMENT, part, 2 * part + SEGMENT, stored.length - 1, stored.length + 1)
                .forEach(size -> forgeries.add(Arrays.copyOf(stored, size)));
        IntStream.of(0, 20, 100, part, stored.length - 1).forEach(position -> {
            byte[] changed = stored.clone();
            changed[position] ^= 1;
            forgeries.add(changed);
        });
        forgeries.add(ByteBuffer.allocate(stored.length)
                .put(stored, part, part)
                .put(stored, 0, part)
                .put(stored, 2 * part, part)
                .array());

        for (byte[] forgery : forgeries) {
            try (PayloadStore.Draft draft = plain.draft(id, 0)) {
                draft.write(forgery, 0, forgery.length);
                draft.finish(false);
            }
            assertThatThrownBy(() -> read(newStore(), id, 0))
                    .as("forgery %d", forgeries.indexOf(forgery))
                    .isInstanceOfSatisfying(
                            PayloadException.class,
                            failure -> assertThat(failure.code()).isEqualTo(ErrorCode.PAYLOAD_CORRUPT));
        }
    }

    @Test
    void aRepeatedChunkIsEncryptedWithAnotherNonce() throws Exception {
        UUID id = write(new byte[200], 100, 100);
        byte[] first = read(plain, id, 0);
        try (PayloadStore.Draft draft = newStore().draft(id, 100)) {
            draft.write(new byte[100], 0, 100);
            draft.finish(false);
        }

        byte[] second = read(plain, id, 0);
        assertThat(Arrays.mismatch(first, second))
                .as("the first change is in the second part's header")
                .isBetween(156, 196);
        assertThat(read(newStore(), id, 0)).isEqualTo(new byte[200]);
    }

    Path keyFile() {
        return keyFolder.resolve("keys.json");
    }

    /** Writes each part in a request of its own. */
    UUID write(byte[] bytes, int... parts) throws Exception {
        UUID id = Ids.next();
        int offset = 0;
        for (int part : parts) {
            try (PayloadStore.Draft draft = newStore().draft(id, offset)) {
                draft.write(bytes, offset, part);
                offset += part;
                if (offset < bytes.length) {
                    draft.checkpoint().run();
                } else {
                    draft.finish(false);
                }
            }
        }
        return id;
    }

    static byte[] read(PayloadStore store, UUID id, long offset) throws IOException {
        try (InputStream bytes = store.open(id, offset)) {
            return bytes.readAllBytes();
        }
    }
}
