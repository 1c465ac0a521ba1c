package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which failures the client retries, and which it reports at once. */
class RetryTest {
    private static final Message MESSAGE = StubNode.message(new byte[1], State.DELIVERED);

    @RegisterExtension
    final StubNode node = new StubNode();

    @ParameterizedTest
    @EnumSource(names = {"UNAVAILABLE", "KEY_IN_USE", "UPLOAD_BUSY", "WRONG_OFFSET"})
    void aTemporaryErrorIsRetried(ErrorCode code) throws IOException {
        node.next(StubNode.problem(code), StubNode.json(200, MESSAGE));

        assertThat(node.client().await(StubNode.ID, Duration.ZERO)).isEqualTo(MESSAGE);
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"UNAVAILABLE", "KEY_IN_USE", "UPLOAD_BUSY", "WRONG_OFFSET"})
    void anyOtherErrorIsThrownAtOnceWithItsCode(ErrorCode code) {
        node.otherwise(StubNode.problem(code));

        assertThatThrownBy(() -> node.client().send("in", parcel()))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        error -> assertThat(error.is(code)).isTrue());
        assertThat(node.requests).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {502, 503, 504})
    void aProxyThatCannotReachTheNodeIsRetried(int status) throws IOException {
        node.next(StubNode.status(status), StubNode.json(200, MESSAGE));

        assertThat(node.client().await(StubNode.ID, Duration.ZERO)).isEqualTo(MESSAGE);
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 302, 404, 500})
    void aServerThatIsNotANodeIsNotRetried(int status) {
        node.otherwise(StubNode.body(status, "text/html", "<html>".getBytes(UTF_8)));

        assertThatThrownBy(() -> node.client().send("in", parcel()))
                .hasMessageContaining("does not respond like a Cloakroom node (HTTP " + status);
        assertThat(node.requests).hasSize(1);
    }

    @Test
    void aNodeThatWasNeverReachedIsNotWaitedFor() {
        Cloakroom client = node.client();
        node.stop();
        List<Exception> retries = new ArrayList<>();

        assertThatThrownBy(() -> client.send("in", parcel().onSetback(retries::add)))
                .hasMessageContaining("No Cloakroom answers");
        assertThat(retries).isEmpty();
    }

    @Test
    void aNodeThatWasReachedIsWaitedForUntilTheTimeout() throws IOException {
        Cloakroom client = node.client().withPatience(Duration.ofSeconds(20));
        node.next(StubNode.json(200, MESSAGE));
        client.message(StubNode.ID);
        node.stop();

        assertThatThrownBy(() -> client.await(StubNode.ID, Duration.ZERO)).hasMessageContaining("No Cloakroom answers");
        assertThat(node.clock.elapsed()).isBetween(Duration.ofSeconds(20), Duration.ofSeconds(25));
    }

    @Test
    void anOperatorsCommandIsNeverRepeated() {
        node.otherwise(StubNode.DISCONNECT);

        assertThatThrownBy(() -> node.client().resend(StubNode.ID)).isInstanceOf(IOException.class);
        assertThat(node.requests).hasSize(1);
    }

    @Test
    void anUploadWithoutAResponseSaysThatItMayHaveBeenAccepted() {
        node.otherwise(StubNode.DISCONNECT);

        assertThatThrownBy(() -> node.client().withPatience(Duration.ZERO).send("in", parcel()))
                .hasMessageContaining("may have accepted the upload");
    }

    @Test
    void awaitPollsUntilTheMessageIsNoLongerPending() throws IOException {
        node.next(StubNode.json(200, StubNode.message(new byte[1], State.PENDING)), StubNode.json(200, MESSAGE));

        assertThat(node.client().await(StubNode.ID, Duration.ofHours(1))).isEqualTo(MESSAGE);
        assertThat(node.lines()).hasSize(2).allMatch(line -> line.endsWith("?wait=30000ms"));
    }

    private static Parcel parcel() {
        return Parcel.of(new ByteArrayInputStream(new byte[1]));
    }
}
