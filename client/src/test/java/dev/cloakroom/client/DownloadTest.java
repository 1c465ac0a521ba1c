package dev.cloakroom.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DownloadTest {
    private static final byte[] BYTES = StubNode.bytes(100_000);
    private static final Message MESSAGE = StubNode.message(BYTES, State.HELD);

    @RegisterExtension
    final StubNode node = new StubNode();

    @Test
    void anInterruptedDownloadResumesWithARange() throws IOException {
        node.next(
                part(200, 0, 30_000),
                StubNode.problem(ErrorCode.UNAVAILABLE),
                part(206, 30_000, 70_000),
                part(206, 70_000, 100_000));

        assertThat(download(MESSAGE)).isEqualTo(BYTES);
        assertThat(node.requests)
                .extracting(request -> request.header("Range"))
                .containsExactly(null, "bytes=30000-", "bytes=30000-", "bytes=70000-");
    }

    @Test
    void aProxyThatIgnoresTheRangeRepeatsNoByte() throws IOException {
        node.next(part(200, 0, 30_000), part(200, 0, 100_000));

        assertThat(download(MESSAGE)).isEqualTo(BYTES);
    }

    @Test
    void aPayloadThatIsDeletedDuringItsDownloadFailsTheRead() {
        node.next(part(200, 0, 30_000), StubNode.problem(ErrorCode.PAYLOAD_GONE));

        assertThatThrownBy(() -> download(MESSAGE))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("payload-gone");
        assertThat(node.requests).hasSize(2);
    }

    @Test
    void aDownloadThatMakesNoProgressEnds() {
        node.next(part(200, 0, 30_000));
        node.otherwise(StubNode.status(502));

        assertThatThrownBy(() -> download(MESSAGE)).hasMessageContaining("interrupted after 30000 bytes");
        assertThat(node.clock.elapsed()).isGreaterThanOrEqualTo(Transport.TIMEOUT);
    }

    @Test
    void anErrorIsThrownBeforeTheFirstRead() {
        node.next(StubNode.problem(ErrorCode.PAYLOAD_GONE));

        assertThatThrownBy(() -> node.client().payload(MESSAGE)).isInstanceOf(ProblemException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sha256", "crc32c"})
    void aWrongChecksumWithholdsTheLastBytes(String checksum) throws IOException {
        String right = checksum.equals("sha256") ? MESSAGE.sha256() : MESSAGE.crc32c();
        Message wrong = Json.read(Json.write(MESSAGE).replace(right, "0".repeat(right.length())), Message.class);
        node.next(part(200, 0, 100_000));
        ByteArrayOutputStream received = new ByteArrayOutputStream();

        try (InputStream payload = node.client().payload(wrong)) {
            assertThatThrownBy(() -> payload.transferTo(received)).hasMessageContaining("does not match its checksum");
            assertThatThrownBy(payload::read).as("a later read").hasMessageContaining("does not match its checksum");
        }
        assertThat(received.size()).isLessThan(BYTES.length);
    }

    private byte[] download(Message message) throws IOException {
        try (InputStream payload = node.client().payload(message)) {
            return payload.readAllBytes();
        }
    }

    private static StubNode.Responder part(int status, int from, int to) {
        return StubNode.body(status, "application/octet-stream", Arrays.copyOfRange(BYTES, from, to));
    }
}
