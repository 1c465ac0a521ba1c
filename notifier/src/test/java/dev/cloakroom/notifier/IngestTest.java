package dev.cloakroom.notifier;

import static dev.cloakroom.notifier.TestRoutes.inbox;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.source.FetchedPayload;
import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.PayloadRejectedException;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StreamStep;
import dev.cloakroom.sql.payload.PayloadRetention;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.IOUtils;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IngestTest {
    @RegisterExtension
    final TestRoutes routes = TestRoutes.SHARED;

    @Test
    void stepsRunInOrderAndLeaveOnlyTheResult() throws Exception {
        CompletableFuture<String> delivered = new CompletableFuture<>();
        routes.setOutlet("first", (attempt, payload) -> {
            delivered.complete(attempt.message().contentType() + " " + IOUtils.toString(payload.open(), UTF_8));
            return Outlet.Written.NON_TRANSACTIONAL;
        });

        UUID id = routes.send(inbox(PayloadRetention.FOREVER, append("1"), append("2"), append("3")), "first")
                .get(0);

        assertThat(delivered).succeedsWithin(Duration.ofSeconds(30)).isEqualTo("application/octet-stream123 hello123");
        routes.awaitAck(id);
        assertThat(routes.storedAfterDeletions()).containsExactly(id);
    }

    @Test
    void aResultBetweenTwoStepsCountsAgainstMaxSize() throws Exception {
        Ingest ingest = ingest(append("x".repeat(100)), (input, output) -> {});

        assertThatThrownBy(() -> receive(ingest, null, "a", null))
                .isInstanceOf(PayloadRejectedException.class)
                .hasMessageStartingWith("too-large: ");
        assertThat(routes.storedAfterDeletions()).isEmpty();
    }

    @Test
    void aStepThatRejectsThePayloadLeavesNothing() throws Exception {
        Ingest ingest = ingest(
                append("1"),
                (input, output) -> {
                    throw new StepException("It has a virus.");
                },
                append("3"));

        assertThatThrownBy(() -> receive(ingest, null, "a", null))
                .isInstanceOf(PayloadRejectedException.class)
                .hasMessage("step-failed: It has a virus.");
        assertThat(routes.storedAfterDeletions()).isEmpty();
    }

    @Test
    void aStepThatCannotRunNowRejectsNothing() {
        Ingest ingest = ingest((input, output) -> {
            throw new IOException("The scanner is down");
        });

        assertRefused(ErrorCode.UNAVAILABLE, () -> receive(ingest, null, "a", null));
    }

    @Test
    void anInvalidNameIsRejected() {
        assertThatThrownBy(() -> receive(ingest(), null, "..", null))
                .isInstanceOf(PayloadRejectedException.class)
                .hasMessageStartingWith("invalid-name: ");
    }

    @ParameterizedTest
    @ValueSource(longs = {4, 6})
    void aStreamOfAnotherLengthMayBeTriedAgain(long length) throws Exception {
        assertRefused(ErrorCode.UNAVAILABLE, () -> receive(ingest(), null, "a", length));
        assertThat(routes.storedAfterDeletions()).isEmpty();
    }

    @Test
    void aKeyIsStoredWithItsPrefixAndDropsRepeatsUntilItIsFreed() throws Exception {
        Ingest ingest = ingest();

        receive(ingest, "k", "folder/a", 5L);
        receive(ingest, "k", "folder/a", 5L);

        assertThat(routes.database.query("SELECT key FROM cloakroom.upload")).containsExactly("watch\nk");
        assertThat(routes.storedAfterDeletions())
                .singleElement()
                .extracting(routes::message)
                .extracting(Message::name, Message::contentType)
                .containsExactly("a", "application/octet-stream");

        ingest.forgetKey("k");
        receive(ingest, "k", "folder/a", 5L);
        assertThat(routes.storedAfterDeletions()).hasSize(2);
    }

    private Ingest ingest(StreamStep... steps) {
        return routes.sources.ingest(() -> inbox(PayloadRetention.NONE, steps), "test:in");
    }

    private static void receive(Ingest ingest, String key, String name, Long length) throws PayloadRejectedException {
        ingest.receive(
                new FetchedPayload(name, key, name, length, "not a\nheader"),
                new ByteArrayInputStream("hello".getBytes(UTF_8)));
    }

    /** A step that adds the text to the bytes and to the content type, and closes its streams. */
    private static StreamStep append(String text) {
        return (input, output) -> {
            try (InputStream in = input.bytes();
                    OutputStream out = output.bytes()) {
                in.transferTo(out);
                out.write(text.getBytes(UTF_8));
            }
            output.setContentType(input.contentType() + text);
        };
    }

    private static void assertRefused(ErrorCode code, ThrowingCallable command) {
        assertThatThrownBy(command)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        e -> assertThat(e.problem().code()).isEqualTo(code.code()));
    }
}
