package dev.cloakroom.connectors.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cloakroom.connectors.common.Steps;
import dev.cloakroom.connectors.common.TestSettings;
import dev.cloakroom.contracts.OutletContract;
import dev.cloakroom.contracts.TestAttempts;
import dev.cloakroom.contracts.TestOutletContext;
import dev.cloakroom.contracts.TestPayload;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import dev.cloakroom.testkit.FaultyProxy;
import dev.cloakroom.testkit.LocalS3;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

class S3OutletTest extends OutletContract {
    private static final byte[] LARGE = Steps.bytes(9 << 20);

    @TempDir
    static Path home;

    private static LocalS3 s3;
    private final String prefix = UUID.randomUUID() + "/";
    private final TestOutletContext context = new TestOutletContext();
    private FaultyProxy proxy;

    @BeforeAll
    static void start() throws IOException {
        assumeTrue(LocalS3.isInstalled());
        s3 = new LocalS3(home);
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(s3).ifPresent(LocalS3::close);
    }

    @BeforeEach
    void startProxy() throws IOException {
        proxy = new FaultyProxy(s3.endpoint().getPort());
    }

    @AfterEach
    void stopProxy() throws Exception {
        proxy.close();
    }

    @Override
    protected Outlet newOutlet() throws IOException {
        return outlet("fail", LocalS3.SECRET);
    }

    @Override
    protected List<byte[]> received() {
        return s3
                .client()
                .listObjectsV2(request -> request.bucket(LocalS3.BUCKET).prefix(prefix))
                .contents()
                .stream()
                .map(object -> s3.client()
                        .getObjectAsBytes(
                                request -> request.bucket(LocalS3.BUCKET).key(object.key()))
                        .asByteArray())
                .toList();
    }

    @Override
    protected void stopDestination() throws Exception {
        proxy.refuses = true;
        proxy.disconnectAll();
    }

    @Override
    protected void startDestination() {
        proxy.refuses = false;
    }

    @Test
    void anInterruptedUploadShowsNothingAndIsAborted() throws Exception {
        Attempt attempt = TestAttempts.first("a", LARGE);
        try (Outlet outlet = newOutlet()) {
            assertThatThrownBy(() -> outlet.send(
                            attempt, new TestPayload(() -> new ByteArrayInputStream(LARGE, 0, LARGE.length - 1))))
                    .isInstanceOf(DeliveryException.class);
            assertThat(received()).isEmpty();
            assertThat(keys()).hasSize(1);

            context.runTasks();

            assertThat(keys()).isEmpty();
            outlet.send(attempt, new TestPayload(LARGE));
            outlet.send(TestAttempts.next(attempt), new TestPayload(LARGE));
        }
        assertThat(received()).containsExactly(LARGE);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 9 << 20})
    void anObjectThatAppearsDuringTheUploadIsNotReplaced(int size) throws Exception {
        byte[] own = Steps.bytes(size);
        try (Outlet outlet = newOutlet()) {
            Payload racing = new TestPayload(() -> {
                s3.client()
                        .putObject(
                                request -> request.bucket(LocalS3.BUCKET).key(prefix + "a"),
                                RequestBody.fromString("other"));
                return new ByteArrayInputStream(own);
            });

            assertThatThrownBy(() -> outlet.send(TestAttempts.first("a", own), racing))
                    .hasMessageContaining("already exists");
        }
        assertThat(received()).containsExactly("other".getBytes(UTF_8));
    }

    @Test
    void overwriteKeepsTheNewestMessageAndRenameKeepsAll() throws Exception {
        List<Attempt> versions =
                IntStream.range(0, 3).mapToObj(S3OutletTest::version).toList();
        try (Outlet overwriting = outlet("overwrite", LocalS3.SECRET);
                Outlet renaming = outlet("rename", LocalS3.SECRET)) {
            for (int i : List.of(0, 2, 1)) {
                overwriting.send(versions.get(i), new TestPayload(new byte[] {(byte) i}));
            }
            assertThat(received()).containsExactly(new byte[] {2});

            renaming.send(versions.get(1), new TestPayload(new byte[] {1}));
        }
        assertThat(received()).containsExactlyInAnyOrder(new byte[] {1}, new byte[] {2});
    }

    @Test
    void aTestChecksTheKeysAndLeavesNothing() throws Exception {
        try (Outlet right = newOutlet();
                Outlet wrong = outlet("fail", "wrong-secret")) {
            assertThat(right.test()).contains("started and aborted");
            assertThatThrownBy(wrong::test).hasMessageContaining("403").hasMessageNotContaining("wrong-secret");
        }
        assertThat(keys()).isEmpty();
    }

    private static Attempt version(int number) {
        Attempt attempt = TestAttempts.first("a", new byte[] {(byte) number});
        MessageMetadata base = attempt.message();
        MessageMetadata message = new MessageMetadata(
                base.id(),
                base.inbox(),
                base.name(),
                null,
                1,
                null,
                base.crc32c(),
                base.contentType(),
                Map.of(),
                base.id(),
                Instant.ofEpochMilli(500L * number),
                null,
                null,
                null);
        return new Attempt(
                attempt.id(), attempt.outlet(), message, 0, 0, null, attempt.startedAt(), attempt.store(), false);
    }

    private List<String> keys() {
        return Stream.concat(
                        s3.keys().stream(),
                        s3
                                .client()
                                .listMultipartUploads(request ->
                                        request.bucket(LocalS3.BUCKET).prefix(prefix + "a"))
                                .uploads()
                                .stream()
                                .map(upload -> upload.key()))
                .filter(key -> key.startsWith(prefix))
                .distinct()
                .toList();
    }

    private Outlet outlet(String ifExists, String secret) throws IOException {
        return new S3OutletProvider()
                .parse(TestSettings.of(
                        home,
                        Map.of(
                                "bucket",
                                LocalS3.BUCKET,
                                "prefix",
                                prefix,
                                "endpoint",
                                proxy.url(),
                                "region",
                                "us-east-1",
                                "accessKey",
                                LocalS3.KEY,
                                "secretKey",
                                secret,
                                "ifExists",
                                ifExists)))
                .open(context);
    }
}
