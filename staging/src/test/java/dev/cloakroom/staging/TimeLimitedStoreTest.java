package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.folder.FolderStore;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.xa.TimeLimiter;
import dev.cloakroom.xa.TimeLimiter.NoAnswerException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TimeLimitedStoreTest {
    private final XaFixture rig = XaFixture.SHARED;
    private final UUID id = UUID.randomUUID();
    private final byte[] bytes = new byte[700_000];
    private Path root;
    private PayloadStore folderStore;

    @BeforeEach
    void create(@TempDir Path home) throws IOException {
        root = home;
        try (TransactionalFolder folder = new TransactionalFolder(root, rig.coordinator)) {
            folder.ensureIdentity();
            folderStore = new FolderStore(folder, 0);
        }
        new Random(1).nextBytes(bytes);
        Files.write(root.resolve(id.toString()), bytes);
    }

    @Test
    void readsTheSameBytesInPiecesOfAnySize() throws IOException {
        PayloadStore store =
                new TimeLimitedStore(folderStore, new TimeLimiter("Store disk", TimeLimiter.DEFAULT_LIMIT));
        byte[] read = new byte[bytes.length];
        try (InputStream payload = store.open(id, 0)) {
            read[0] = (byte) payload.read();
            payload.readNBytes(read, 1, 20_000);
            payload.readNBytes(read, 20_001, read.length - 20_001);
            assertThat(payload.read()).isEqualTo(-1);
        }
        assertThat(read).isEqualTo(bytes);
    }

    @Test
    void afterOneTimeoutReadersAndUploadsAreRefusedUntilTheStoreAnswers() throws Exception {
        PayloadStore store = new TimeLimitedStore(folderStore, new TimeLimiter("Store disk", Duration.ofSeconds(1)));
        Staging staging = new Staging(
                Map.of("disk", new LayeredStore(store, store, false)),
                rig.catalog,
                new QuotaManager(Map.of(), QuotaManager.Limit.NONE, Map::of, rig.catalog.quotas()),
                XaFixture.NODE_INSTANCE_ID,
                () -> {},
                Clock.systemUTC());

        try (HungFile unused = new HungFile(root.resolve(id.toString()))) {
            assertThatThrownBy(() -> store.open(id, 0)).hasMessage("Store disk has not answered within 1 s");
            assertThatThrownBy(() -> store.open(UUID.randomUUID(), 0)).isInstanceOf(NoAnswerException.class);
            assertThatThrownBy(() -> staging.begin("disk", null))
                    .isInstanceOf(ProblemException.class)
                    .hasMessageContaining("Store disk has not answered");
        }

        await().ignoreExceptions().untilAsserted(() -> {
            store.identity();
            assertThat(store.holds(id, bytes.length)).isTrue();
        });
    }

    @Test
    void overridesEveryDefaultMethodOfAStore() {
        assertThat(TimeLimitedStore.class.getMethods())
                .noneMatch(method -> method.getDeclaringClass() == PayloadStore.class);
    }

    @Test
    void aReadThatEndsTooLateDoesNotTouchTheCallersBuffer() throws IOException {
        byte[] buffer = new byte[1];
        try (PipedOutputStream slow = new PipedOutputStream();
                PipedInputStream source = new PipedInputStream(slow);
                InputStream stream =
                        new TimeLimitedInputStream(source, new TimeLimiter("Store disk", Duration.ofMillis(50)))) {
            assertThatThrownBy(() -> stream.read(buffer)).isInstanceOf(NoAnswerException.class);
            slow.write(7);
            slow.flush();
            await().until(() -> source.available() == 0);
        }
        assertThat(buffer).containsExactly(0);
    }
}
