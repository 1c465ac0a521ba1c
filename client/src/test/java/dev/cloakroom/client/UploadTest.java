package dev.cloakroom.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UploadTest {
    private static final byte[] LARGE = StubNode.bytes(3_000_000);

    @RegisterExtension
    final StubNode node = new StubNode();

    private final StubUpload upload = new StubUpload();

    @TempDir
    Path folder;

    @BeforeEach
    void acceptUploads() {
        node.otherwise(upload);
    }

    @Test
    void aSmallPayloadIsSentInOneRequestWithItsChecksumAndMetadata() throws IOException {
        byte[] bytes = StubNode.bytes(1_000);
        node.next(StubNode.json(201, StubNode.message(bytes, State.PENDING)));

        node.client()
                .send(
                        "in",
                        parcel(bytes, false)
                                .name("é ?.csv")
                                .sender("Zoë")
                                .contentType("text/csv")
                                .property("Cost-Centre", "a b")
                                .key("größe 1"));

        assertThat(node.lines()).containsExactly("POST /v1/inboxes/in/%C3%A9%20%3F.csv");
        assertThat(node.last().body().toByteArray()).isEqualTo(bytes);
        assertThat(Stream.of(
                                "Content-Type",
                                "Content-Digest",
                                Headers.SENDER,
                                "Cloakroom-Property-cost_centre",
                                "Idempotency-Key")
                        .map(node.last()::header))
                .containsExactly(
                        "text/csv",
                        Headers.digest(null, StubNode.crc32c(bytes)),
                        "Zo%C3%AB",
                        "a%20b",
                        "gr%C3%B6%C3%9Fe 1");
    }

    @Test
    void aSmallPayloadWhoseResponseIsLostIsRepeatedUnderTheSameKey() throws IOException {
        byte[] bytes = StubNode.bytes(1_000);
        node.next(StubNode.DISCONNECT);

        node.client().send("in", parcel(bytes, false));

        assertThat(upload.bytes()).isEqualTo(bytes);
        assertThat(node.requests.get(1).header("Idempotency-Key"))
                .isNotNull()
                .isEqualTo(node.requests.get(0).header("Idempotency-Key"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInterruptedUploadResumesAtTheNodesOffset(boolean isFile) throws IOException {
        node.next(upload, upload.disconnectAfter(765_432));
        List<Exception> retries = new ArrayList<>();
        AtomicLong progress = new AtomicLong();

        Message message = node.client()
                .send("in", parcel(LARGE, isFile).onSetback(retries::add).onProgress(progress::set));

        assertThat(message.id()).isEqualTo(StubNode.ID);
        assertThat(upload.isFinished).isTrue();
        assertThat(upload.bytes()).isEqualTo(LARGE);
        assertThat(node.requests.get(3).header("Upload-Offset")).isEqualTo("765432");
        assertThat(retries).hasSize(1);
        assertThat(progress).hasValue(LARGE.length);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLostResponseToTheLastRequestSendsNoByteAgain(boolean isFile) throws IOException {
        upload.losesLastResponse = true;

        node.client().send("in", parcel(LARGE, isFile));
        assertThat(node.clock.sleeps).hasSize(1);

        assertThat(upload.isFinished).isTrue();
        assertThat(node.requests.stream()
                        .mapToInt(request -> request.body().size())
                        .sum())
                .isEqualTo(LARGE.length);
    }

    @Test
    void afterAnAttemptWithoutProgressASmallRequestLooksForTheError() throws IOException {
        node.next(upload, StubNode.DISCONNECT, upload, StubNode.problem(ErrorCode.STORE_FULL));
        Parcel parcel = parcel(LARGE, true);

        assertThatThrownBy(() -> node.client().send("in", parcel)).hasMessageContaining("store-full");
        assertThat(node.requests.get(3).body().size()).isEqualTo(16 * 1024);
        assertThat(upload.isCancelled).isTrue();
    }

    @Test
    void aFileStartsAgainIfItsUploadHasExpired() throws IOException {
        node.next(upload, upload.expire());

        node.client().send("in", parcel(LARGE, true));

        assertThat(upload.bytes()).isEqualTo(LARGE);
    }

    @Test
    void aStreamCannotStartAgain() throws IOException {
        node.next(upload, upload, upload.expire());
        Parcel parcel = parcel(LARGE, false);

        assertThatThrownBy(() -> node.client().send("in", parcel))
                .hasMessageContaining("a stream cannot be read twice");
        assertThat(upload.isFinished).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void continuingAnEarlierClientsUploadDeclaresTheSha256BeforeTheLastRequest(boolean isFile) throws IOException {
        upload.store(Arrays.copyOf(LARGE, 1_000));

        node.client().send("in", parcel(LARGE, isFile).key("k"));

        assertThat(upload.bytes()).isEqualTo(LARGE);
        assertThat(node.requests)
                .extracting(request -> request.header("Repr-Digest"))
                // The last two requests finish the upload and get its message.
                .endsWith(Headers.digest(StubNode.sha256(LARGE), ""), null, null);
    }

    @ParameterizedTest
    @CsvSource({"600000, true", "600000, false", "3000000, true", "3000000, false"})
    void anUnfinishedUploadOfOtherBytesIsCancelled(int size, boolean isFile) throws IOException {
        upload.store(new byte[300_000]);
        if (size < 1 << 20) {
            node.next(StubNode.problem(ErrorCode.KEY_IN_USE));
        }
        Parcel parcel = parcel(StubNode.bytes(size), isFile).key("k");

        assertThatThrownBy(() -> node.client().send("in", parcel)).hasMessageContaining("do not match the payload");
        assertThat(upload.isCancelled).isTrue();
        assertThat(upload.bytes()).hasSize(300_000);
    }

    @Test
    void aFinishedUploadOfOtherBytesIsReportedAndKept() throws IOException {
        upload.store(new byte[LARGE.length]);
        upload.isFinished = true;
        Parcel parcel = parcel(LARGE, true).key("k");

        assertThatThrownBy(() -> node.client().send("in", parcel))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        error -> assertThat(error.is(ErrorCode.KEY_REUSED)).isTrue());
        assertThat(upload.isCancelled).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void afterAnOutageOnlyAnUploadWithTheCallersKeyIsKeptForLater(boolean hasKey) throws IOException {
        node.next(upload, StubNode.problem(ErrorCode.UNAVAILABLE));
        Parcel parcel = hasKey ? parcel(LARGE, true).key("k") : parcel(LARGE, true);

        assertThatThrownBy(() -> node.client().withPatience(Duration.ZERO).send("in", parcel))
                .isInstanceOf(ProblemException.class);
        assertThat(upload.isCancelled).isEqualTo(!hasKey);
    }

    @ParameterizedTest
    @ValueSource(ints = {300_000, 3_000_000})
    void aStreamThatFailsIsNeverFinished(int size) throws IOException {
        InputStream broken = InputStream.nullInputStream();
        broken.close();
        Parcel parcel = Parcel.of(new SequenceInputStream(new ByteArrayInputStream(new byte[size]), broken));

        assertThatThrownBy(() -> node.client().send("in", parcel))
                .isInstanceOf(IOException.class)
                .hasMessage("Stream closed");
        assertThat(upload.isCancelled).isEqualTo(size > 1 << 20);
        assertThat(node.requests.isEmpty()).isEqualTo(size < 1 << 20);
        assertThat(upload.isFinished).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {100_000, 9_000_000})
    void aFileThatChangesItsLengthIsNotSent(int newLength) throws IOException {
        Parcel parcel = parcel(new byte[300_000], true);
        Files.write(folder.resolve("file"), new byte[newLength]);

        assertThatThrownBy(() -> node.client().send("in", parcel)).hasMessageContaining("changed its length");
        assertThat(node.requests).isEmpty();
    }

    @Test
    void aFileThatIsRewrittenDuringItsUploadIsCancelled() throws IOException {
        Parcel parcel = parcel(LARGE, true);
        node.next(upload, (request, exchange) -> {
            Files.setLastModifiedTime(
                    Files.write(folder.resolve("file"), new byte[LARGE.length]), FileTime.fromMillis(0));
            upload.respond(request, exchange);
        });

        assertThatThrownBy(() -> node.client().send("in", parcel)).hasMessageContaining("was written to");
        assertThat(upload.isFinished).isFalse();
        assertThat(upload.isCancelled).isTrue();
    }

    private Parcel parcel(byte[] bytes, boolean isFile) throws IOException {
        return isFile
                ? Parcel.of(Files.write(folder.resolve("file"), bytes))
                : Parcel.of(new ByteArrayInputStream(bytes));
    }
}
