package dev.cloakroom.staging;

import static dev.cloakroom.testkit.LocalS3.BUCKET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cloakroom.common.s3.S3Settings;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.spi.store.StoreDefinition;
import dev.cloakroom.staging.s3.S3StoreDefinition;
import dev.cloakroom.testkit.LocalS3;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;

class S3StoreTest extends BuiltInStoreContract {
    @TempDir
    static Path home;

    private static LocalS3 s3;
    private final String prefix = UUID.randomUUID() + "/";

    @BeforeAll
    static void start() throws IOException {
        assumeTrue(LocalS3.isInstalled(), "minio is not installed");
        s3 = new LocalS3(home);
    }

    @AfterAll
    static void stop() {
        if (s3 != null) {
            s3.close();
        }
    }

    @Override
    protected PayloadStore newStore() throws IOException {
        return store(BUCKET, LocalS3.SECRET);
    }

    @Override
    void damage(UUID id) {
        byte[] bytes = s3.client()
                .getObjectAsBytes(request -> request.bucket(BUCKET).key(prefix + id))
                .asByteArray();
        bytes[0] ^= 1;
        s3.client().putObject(request -> request.bucket(BUCKET).key(prefix + id), RequestBody.fromBytes(bytes));
    }

    @Test
    void deletingADraftRemovesItsPartsAndPieces() throws IOException {
        UUID id = UUID.randomUUID();
        PayloadStore store = newStore();
        try (PayloadStore.Draft draft = store.draft(id, 0)) {
            draft.write(new byte[6_000_000], 0, 6_000_000);
            draft.checkpoint().run();
        }
        assertThat(s3.keys()).contains(prefix + id, prefix + id + "." + S3Settings.MIN_PART_SIZE);

        store.delete(List.of(id));
        assertThat(s3.keys()).noneMatch(key -> key.startsWith(prefix));
    }

    @Test
    void deletesThePiecesOfAPartOnceNoRequestCanResumeInIt() throws IOException {
        UUID id = UUID.randomUUID();
        PayloadStore store = newStore();
        try (PayloadStore.Draft draft = store.draft(id, 0)) {
            for (int size : new int[] {1_000, 1_000, 6_000_000}) {
                draft.write(new byte[size], 0, size);
                draft.checkpoint().run();
            }
        }
        // The last checkpoint may not have been recorded.
        store.draft(id, 2_000).close();

        try (PayloadStore.Draft draft = store.draft(id, 6_002_000)) {
            draft.checkpoint().run();
        }
        assertThat(s3.keys())
                .filteredOn(key -> key.startsWith(prefix + id + "."))
                .containsExactly(prefix + id + "." + S3Settings.MIN_PART_SIZE, prefix + id + ".parts");
        store.delete(List.of(id));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1_000})
    void deletesThePieceOfAnUnrecordedRequestBeforeALaterOffsetIsRecorded(int offset) throws IOException {
        UUID id = UUID.randomUUID();
        PayloadStore store = newStore();
        try (PayloadStore.Draft draft = store.draft(id, 0)) {
            for (int piece = 0; piece < 2; piece++) {
                draft.write(new byte[1_000], 0, 1_000);
                draft.checkpoint().run();
            }
        }

        try (PayloadStore.Draft draft = store.draft(id, offset)) {
            draft.write(new byte[6_000_000], 0, 6_000_000);
            draft.checkpoint().run();
        }

        assertThat(s3.keys()).doesNotContain(prefix + id + "." + offset, prefix + id + ".1000");
        store.delete(List.of(id));
    }

    @Test
    void resumesWithThePartSizeThatTheDraftBeganWith() throws IOException {
        UUID id = UUID.randomUUID();
        byte[] bytes = new byte[12_000_000];
        new Random(1).nextBytes(bytes);
        PayloadStore store = newStore();
        try (PayloadStore.Draft draft = store.draft(id, 0)) {
            draft.write(bytes, 0, 6_000_000);
            draft.checkpoint().run();
        }
        try (PayloadStore.Draft draft = store.draft(id, 6_000_000, 1L << 40)) {
            draft.write(bytes, 6_000_000, 6_000_000);
            draft.finish(true);
        }

        try (InputStream object = store.open(id, 0)) {
            assertThat(Arrays.mismatch(object.readAllBytes(), bytes)).isEqualTo(-1);
        }
        assertThat(s3.client()
                        .headObject(request -> request.bucket(BUCKET).key(prefix + id))
                        .eTag())
                .as("the number of parts")
                .endsWith("-3\"");
        store.delete(List.of(id));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void freesEveryVersionInAVersionedBucket(boolean afterACrash) throws IOException {
        String bucket = "versioned-" + afterACrash;
        s3.client().createBucket(request -> request.bucket(bucket));
        s3.client()
                .putBucketVersioning(request ->
                        request.bucket(bucket).versioningConfiguration(versioning -> versioning.status("Enabled")));
        UUID id = UUID.randomUUID();
        try (PayloadStore.Draft draft = store(bucket, LocalS3.SECRET).draft(id, 0)) {
            draft.write(new byte[10], 0, 10);
            draft.checkpoint().run();
            draft.finish(true);
        }
        if (afterACrash) {
            s3.client().deleteObject(request -> request.bucket(bucket).key(prefix + id));
        }

        store(bucket, LocalS3.SECRET).delete(afterACrash ? List.of(id, UUID.randomUUID()) : List.of(id));

        ListObjectVersionsResponse left =
                s3.client().listObjectVersions(request -> request.bucket(bucket).prefix(prefix + id));
        assertThat(left.versions()).isEmpty();
        assertThat(left.deleteMarkers()).isEmpty();
    }

    @Test
    void aBatchDeletionFindsPiecesAmongManyOtherObjectsAndKeepsThose() throws IOException {
        PayloadStore store = newStore();
        List<UUID> ids =
                LongStream.range(0, 4).mapToObj(number -> new UUID(1, number)).toList();
        // The piece of the last payload is beyond the first page of the listing.
        List<String> kept = IntStream.range(0, 120)
                .mapToObj(offset -> prefix + ids.get(1) + "." + offset)
                .toList();
        Stream.concat(
                        kept.stream(),
                        Stream.of(0, 2, 3)
                                .flatMap(i -> Stream.of("", ".0").map(suffix -> prefix + ids.get(i) + suffix)))
                .forEach(key ->
                        s3.client().putObject(request -> request.bucket(BUCKET).key(key), RequestBody.fromString("a")));

        store.delete(List.of(ids.get(3), ids.get(0), ids.get(2)));

        assertThat(s3.keys()).filteredOn(key -> key.startsWith(prefix)).containsExactlyInAnyOrderElementsOf(kept);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1_000})
    void aSmallPayloadLeavesNoPartsOfALargerAttempt(int offset) throws IOException {
        UUID id = UUID.randomUUID();
        PayloadStore store = newStore();
        try (PayloadStore.Draft draft = store.draft(id, 0)) {
            draft.write(new byte[offset], 0, offset);
            draft.checkpoint().run();
            draft.write(new byte[6_000_000], 0, 6_000_000);
        }
        try (PayloadStore.Draft draft = store.draft(id, offset)) {
            draft.write(new byte[5], 0, 5);
            draft.finish(true);
        }

        store.delete(List.of(id));

        assertThat(s3.keys()).noneMatch(key -> key.startsWith(prefix));
    }

    @Test
    void doesNotReportAnEmptiedBucketAsAMissingPayload() throws IOException {
        PayloadStore store = newStore();
        s3.client().deleteObject(request -> request.bucket(BUCKET).key(prefix + ".cloakroom-id"));

        assertThatThrownBy(() -> store.open(UUID.randomUUID(), 0))
                .isNotInstanceOf(PayloadException.class)
                .hasMessageContaining("emptied or replaced");
    }

    @Test
    void anErrorNamesItsCauseButNoKey() {
        assertThatThrownBy(() -> store("absent", LocalS3.SECRET)).hasMessage("Bucket absent answers 404 NoSuchBucket");
        assertThatThrownBy(() -> store(BUCKET, "wrong"))
                .hasMessage("Bucket payloads answers 403 SignatureDoesNotMatch")
                .hasNoCause();
    }

    @Test
    void doesNotTakeAnEmptyPrefixForAStoreThatHoldsPayloads() {
        StoreDefinition definition = definition(BUCKET, prefix + "empty/", LocalS3.SECRET);

        assertThatThrownBy(() -> definition.open(new TestStoreContext(home), false))
                .isInstanceOf(NoSuchFileException.class);
        assertThat(definition.adviceIfMissing()).startsWith("Bucket payloads has no .cloakroom-id. Copy");
    }

    @Test
    void theLocationDependsOnTheBucketAndThePrefixButNotTheKeys() {
        assertThat(definition("one", "a/", "secret").location())
                .isEqualTo(definition("one", "a/", "another secret").location())
                .isNotEqualTo(definition("one", "b/", "secret").location())
                .isNotEqualTo(definition("two", "a/", "secret").location());
    }

    private PayloadStore store(String bucket, String secret) throws IOException {
        return definition(bucket, prefix, secret).open(new TestStoreContext(home), true);
    }

    private static StoreDefinition definition(String bucket, String prefix, String secret) {
        return new S3StoreDefinition(
                new S3Settings(bucket, prefix, s3.endpoint(), "us-east-1", LocalS3.KEY, secret),
                S3Settings.MIN_PART_SIZE);
    }
}
