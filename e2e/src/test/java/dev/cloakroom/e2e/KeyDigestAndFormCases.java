package dev.cloakroom.e2e;

import static dev.cloakroom.e2e.WhenASenderUploadsIT.node;
import static dev.cloakroom.e2e.WhenASenderUploadsIT.out;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.protocol.ProblemException;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Idempotency keys, digests and multipart forms. */
abstract class KeyDigestAndFormCases {
    private static final byte[] BYTES = PackagedProduct.bytes(200_000);
    private static final byte[] OTHER = new byte[BYTES.length];

    @BeforeEach
    void createFiles() throws Exception {
        Files.write(node.home.resolve("a.bin"), BYTES);
        Files.writeString(node.home.resolve("tiny"), "--\r\n--x\r\n");
    }

    @Test
    void aRepeatGetsTheFirstMessageAndOtherContentIsRefused() throws Exception {
        Message first = NodeProcess.json(put("disk/once", BYTES, "Idempotency-Key", "k1"), Message.class);
        node.awaitEmptyStores();
        HttpResponse<byte[]> repeat = put("disk/once", BYTES, "Idempotency-Key", "\"k1\"");

        assertThat(repeat.statusCode()).isEqualTo(200);
        assertThat(NodeProcess.json(repeat, Message.class).id()).isEqualTo(first.id());
        for (int size : List.of(BYTES.length, 5)) {
            assertThat(NodeProcess.problem(put("disk/once", new byte[size], "Idempotency-Key", "k1"))
                            .code())
                    .isEqualTo("key-reused");
        }
        assertThat(put("db/once", BYTES, "Idempotency-Key", "k1").statusCode()).isEqualTo(201);
        assertThat(node.messagesNamed("once")).hasSize(2);
    }

    @Test
    void concurrentUploadsWithOneKeyCreateOneMessage() throws Exception {
        Callable<Integer> upload =
                () -> put("db/race", BYTES, "Idempotency-Key", "race").statusCode();

        assertThat(PackagedProduct.inParallel(8, Collections.nCopies(24, upload)))
                .containsOnlyOnce(201)
                .isSubsetOf(200, 201, 409);
        assertThat(node.messagesNamed("race")).hasSize(1);
    }

    @Test
    void aKeyIsInUseWhileItsUploadRunsAndFreeOnceThatHasFailed() throws Exception {
        TusUpload running = TusUpload.of(node, "disk", "freed", BYTES.length, "Idempotency-Key", "k2");

        assertThat(NodeProcess.problem(put("disk/freed", BYTES, "Idempotency-Key", "k2"))
                        .code())
                .isEqualTo("key-in-use");
        running.send("DELETE");
        assertThat(put(
                                "disk/freed",
                                BYTES,
                                "Idempotency-Key",
                                "k2",
                                "Repr-Digest",
                                PackagedProduct.sha256Field(new byte[1]))
                        .statusCode())
                .isEqualTo(400);
        assertThat(put("disk/freed", BYTES, "Idempotency-Key", "k2").statusCode())
                .isEqualTo(201);
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void aTusRepeatWithoutADigestIsComparedByItsBytes(String inbox) throws Exception {
        String name = "judged-" + inbox;
        Message first = keyed(inbox, name).append(BYTES, 0, BYTES.length).awaitDelivered();

        TusUpload other = keyed(inbox, name);
        assertThat(other.offset()).isZero();
        assertThat(NodeProcess.problem(other.patch(OTHER, 0, OTHER.length)).code())
                .isEqualTo("key-reused");
        assertThat(other.send("HEAD").statusCode()).isEqualTo(404);

        TusUpload same = keyed(inbox, name).append(BYTES, 0, 1_000).append(BYTES, 1_000, BYTES.length);
        assertThat(same.offset()).isEqualTo(BYTES.length);
        assertThat(same.awaitDelivered().id()).isEqualTo(first.id());
        assertThat(keyed(inbox, name, "Repr-Digest", PackagedProduct.sha256Field(BYTES))
                        .id())
                .isEqualTo(first.id());
        assertThat(node.messagesNamed(name)).hasSize(1);
    }

    /** A sender that verifies nothing would mistake the other's bytes for its own, whichever of them is first. */
    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true"})
    void anUnfinishedUploadIsReplacedUnlessBothSendersCheckItsBytes(boolean firstChecks, boolean secondChecks)
            throws Exception {
        String name = "replaced-" + firstChecks + secondChecks;
        TusUpload first =
                keyed("disk", name, "Cloakroom-Resume", "" + firstChecks).append(BYTES, 0, 1_000);
        TusUpload second = keyed("disk", name, "Cloakroom-Resume", "" + secondChecks);

        assertThat(second.offset()).isZero();
        second.append(OTHER, 0, OTHER.length).awaitDelivered();
        assertThat(out.resolve(name)).hasBinaryContent(OTHER);
        assertThat(first.send("HEAD").statusCode()).isEqualTo(404);
    }

    @Test
    void anUnfinishedUploadIsContinuedUnderItsDigest() throws Exception {
        String[] digest = {"Repr-Digest", PackagedProduct.sha256Field(BYTES)};
        TusUpload first = keyed("disk", "continued", digest).append(BYTES, 0, 1_000);

        assertThat(keyed("disk", "continued", digest)).isEqualTo(first);
        first.append(BYTES, 1_000, BYTES.length).awaitDelivered();
    }

    @Test
    void aRepeatInATransactionLastsOnlyAsLongAsItsOriginal() throws Exception {
        UUID transaction = node.client.begin().id();
        String[] joining = {"Cloakroom-Transaction", transaction.toString()};
        keyed("disk", "undone", joining).append(BYTES, 0, BYTES.length);
        TusUpload confirmed = keyed("disk", "undone", joining).append(BYTES, 0, BYTES.length);
        TusUpload late = keyed("disk", "undone", joining);
        node.client.rollback(transaction);

        assertThat(confirmed.send("HEAD").statusCode()).isEqualTo(404);
        assertThat(late.patch(BYTES, 0, BYTES.length).statusCode()).isEqualTo(404);
    }

    @Test
    void aConcatenationOfOtherPartialUploadsIsComparedByItsBytes() throws Exception {
        TusUpload first = TusUpload.fromResponse(node, concatenate(partial(BYTES)));
        TusUpload other = partial(OTHER);

        assertThat(concatenate(other).statusCode()).isEqualTo(422);
        assertThat(TusUpload.fromResponse(node, concatenate(partial(BYTES)))).isEqualTo(first);
        other.send("DELETE");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theClientIsNotFooledByOtherBytesWithTheSameCrc32c(boolean firstIsFinished) throws Exception {
        String name = "same-crc-" + firstIsFinished;
        byte[] theirs = withOwnCrc32c(1);
        Path ours = Files.write(node.home.resolve(name), withOwnCrc32c(2));
        TusUpload.of(node, "disk", name, theirs.length, "Idempotency-Key", name, "Cloakroom-Resume", "true")
                .append(theirs, 0, firstIsFinished ? theirs.length : 1_000);

        assertThatThrownBy(() -> node.client.send("disk", Parcel.of(ours).key(name)))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        error -> assertThat(error.problem().code())
                                .isEqualTo(firstIsFinished ? "key-reused" : "digest-mismatch"));
    }

    @Test
    void theClientContinuesAndRepeatsItsOwnUpload() throws Exception {
        byte[] bytes = withOwnCrc32c(3);
        Path file = Files.write(node.home.resolve("own"), bytes);
        UUID id = TusUpload.of(node, "disk", "own", bytes.length, "Idempotency-Key", "own", "Cloakroom-Resume", "true")
                .append(bytes, 0, 1_000)
                .id();

        assertThat(node.client.send("disk", Parcel.of(file).key("own")).id()).isEqualTo(id);
        assertThat(node.client
                        .send(
                                "disk",
                                Parcel.of(Files.newInputStream(file))
                                        .name("own")
                                        .key("own"))
                        .id())
                .isEqualTo(id);
        node.awaitEmptyStores();
        assertThat(out.resolve("own")).hasBinaryContent(bytes);
    }

    @Test
    void theKeysOfAFormArePurgedWithItsMessagesEvenIfTheyResembleASourcesKeys() throws Exception {
        String curl =
                "curl -sS -H 'Idempotency-Key: watch' -F 'f=@tiny;filename=w1' -F 'f=@tiny;filename=w2' $CLOAKROOM_URL/v1/inboxes/disk";
        node.shell(curl).ok();
        node.awaitEmptyStores();
        node.database()
                .useHandle(handle ->
                        handle.execute("UPDATE cloakroom.message SET emptied_at = 'epoch' WHERE name IN ('w1', 'w2')"));
        await().until(() -> node.messagesNamed("w2").isEmpty());
        Files.delete(out.resolve("w1"));
        Files.delete(out.resolve("w2"));

        assertThat(node.shell(curl).ok()).contains("\"w1\"", "\"w2\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Upload-Complete: ?1; Upload-Length: 5 | 201
            Upload-Complete: ?1; Upload-Length: 9 | 400
            Upload-Complete: ?0                   | 400
            Upload-Incomplete: ?1                 | 400
            """)
    void anUploadWithTheHeadersOfTheIetfDraftIsAcceptedOnlyIfItIsComplete(String headers, int status) throws Exception {
        assertThat(put("disk/", new byte[5], headers.split("[:;] ")).statusCode())
                .isEqualTo(status);
    }

    @Test
    void aDigestThatComesOnlyWithARepeatedCreationIsCheckedToo() throws Exception {
        TusUpload.of(node, "disk", "mixed", BYTES.length, "Idempotency-Key", "k3", "Cloakroom-Resume", "true")
                .append(new byte[5], 0, 5);
        TusUpload again = TusUpload.of(
                node,
                "disk",
                "mixed",
                BYTES.length,
                "Idempotency-Key",
                "k3",
                "Repr-Digest",
                PackagedProduct.sha256Field(BYTES));

        assertThat(NodeProcess.problem(again.patch(BYTES, 5, BYTES.length)).code())
                .isEqualTo("digest-mismatch");
    }

    @ParameterizedTest
    @CsvSource({"Repr-Digest, SHA-256, disk", "Content-Digest, SHA-256, small", "Content-Digest, SHA-512, db"})
    void aDigestIsCheckedBeforeTheCommit(String header, String algorithm, String inbox) throws Exception {
        String value = "unknown=:AA==:, " + algorithm.toLowerCase(Locale.ROOT) + "=:"
                + Base64.getEncoder().encodeToString(PackagedProduct.digest(algorithm, new byte[] {1})) + ":";

        assertThat(NodeProcess.problem(put(inbox + "/damaged", new byte[] {2}, header, value))
                        .code())
                .isEqualTo("digest-mismatch");
        assertThat(node.messagesNamed("damaged")).isEmpty();
        assertThat(put(inbox + "/sound", new byte[] {1}, header, value).statusCode())
                .isEqualTo(201);
    }

    @ParameterizedTest
    @CsvSource({"sha-256=abc, both colons", "md5=:AAAA:, Use sha-256", "sha-256=:9f86d081:, not in hexadecimal"})
    void aDigestThatCannotBeCheckedIsRefused(String value, String advice) throws Exception {
        assertThat(NodeProcess.problem(put("disk/unchecked", new byte[1], "Repr-Digest", value))
                        .detail())
                .contains(advice);
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void theFilesOfAFormAreCommittedTogether(String inbox) throws Exception {
        String curl = "curl -fsS -H 'Idempotency-Key: form' -F 'f=@a.bin;filename=größe \"5%25\" " + inbox
                + "' -F 'f=@tiny;type=text/csv'"
                + " -F 'none=@/dev/null;filename=' -F 'e=@/dev/null' -F Region=süd $CLOAKROOM_URL/v1/inboxes/" + inbox;
        List<Message> messages =
                Json.read(node.shell(curl).ok(), MessagePage.class).items();

        assertThat(messages)
                .extracting(Message::name, Message::size, Message::batch, Message::properties)
                .containsExactly(
                        tuple(
                                "größe \"5%25\" " + inbox,
                                200_000L,
                                messages.get(0).id(),
                                Map.of("region", "süd")),
                        tuple("tiny", 9L, messages.get(0).id(), Map.of("region", "süd")),
                        tuple("null", 0L, messages.get(0).id(), Map.of("region", "süd")));
        assertThat(messages.get(1).contentType()).isEqualTo("text/csv");
        node.awaitEmptyStores();
        assertThat(out.resolve(messages.get(0).name())).hasBinaryContent(BYTES);
        assertThat(Json.read(node.shell(curl).ok(), MessagePage.class).items())
                .extracting(Message::id)
                .isEqualTo(messages.stream().map(Message::id).toList());
        for (String other : List.of(curl.replace("-F 'e=@/dev/null'", ""), curl + " -F g=@tiny")) {
            assertThat(node.shell(other.replace("-fsS", "-sS")).ok()).contains("key-reused");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            -F f=@a.bin                  | a.bin
            -F 'f=@tiny;filename=..'     | invalid-name
            -F 'text=<a.bin'             | give it a filename
            -F a=1 -F A=2                | given twice
            -F 'f=@tiny;encoder=base64'  | unsupported-encoding
            -H 'Content-Digest: sha-256=:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=:' | digest-mismatch
            """)
    void oneBadPartRefusesTheWholeForm(String part, String cause) throws Exception {
        assertThat(node.shell("curl -sS -F 'f=@tiny;filename=innocent' " + part + " $CLOAKROOM_URL/v1/inboxes/small")
                        .ok())
                .contains(cause);
        assertThat(node.messagesNamed("innocent")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\r\n--b", "\r\n--b\r\n", "\r\n--b\r\nContent-Disposition: form-data; name=a"})
    void aTruncatedFormIsRejected(String end) throws Exception {
        byte[] form =
                ("--b\r\nContent-Disposition: form-data; name=f; filename=early\r\n\r\nbytes" + end).getBytes(UTF_8);

        assertThat(NodeProcess.problem(node.request(
                                "POST", "/v1/inboxes/disk", form, "Content-Type", "multipart/form-data; boundary=b"))
                        .code())
                .isEqualTo("bad-request");
        assertThat(node.messagesNamed("early")).isEmpty();
    }

    @Test
    @Tag("long")
    void aFormLargerThanTheHeapIsDelivered() throws Exception {
        node.shell("head -c 200000000 /dev/urandom >big; curl -fsS -F f=@big $CLOAKROOM_URL/v1/inboxes/default")
                .ok();
        node.awaitEmptyStores();

        assertThat(Files.mismatch(node.home.resolve("big"), out.resolve("big"))).isEqualTo(-1);
    }

    /** Creates an upload whose name is also its idempotency key. */
    private static TusUpload keyed(String inbox, String name, String... headers) throws Exception {
        return TusUpload.of(node, inbox, name, BYTES.length, TusUpload.with(headers, "Idempotency-Key", name));
    }

    private static TusUpload partial(byte[] bytes) throws Exception {
        return TusUpload.of(node, "disk", "part", bytes.length, "Upload-Concat", "partial")
                .append(bytes, 0, bytes.length);
    }

    private static HttpResponse<byte[]> concatenate(TusUpload partial) throws Exception {
        return TusUpload.request(
                node,
                "POST",
                "/v1/inboxes/disk",
                new byte[0],
                "Upload-Concat",
                "final;" + partial.path(),
                "Idempotency-Key",
                "joined");
    }

    /** Returns bytes in which the first 996 are followed by their CRC32C. All such payloads have the same CRC32C. */
    private static byte[] withOwnCrc32c(int firstByte) {
        ByteBuffer bytes =
                ByteBuffer.allocate(2_000_000).order(ByteOrder.LITTLE_ENDIAN).put(0, (byte) firstByte);
        CRC32C crc32c = new CRC32C();
        crc32c.update(bytes.array(), 0, 996);
        return bytes.putInt(996, (int) crc32c.getValue()).array();
    }

    private static HttpResponse<byte[]> put(String path, byte[] body, String... headers) throws Exception {
        return node.request("PUT", "/v1/inboxes/" + path, body, headers);
    }
}
