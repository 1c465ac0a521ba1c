package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JournalTest {
    @RegisterExtension
    final StubNode node = new StubNode();

    private final Journal journal = node.client().journal();

    @Test
    void aTailResumesAfterTheLastCompleteEvent() throws IOException {
        node.next(
                stream(": keep-alive\n\n" + event("1") + event("2").stripTrailing()),
                StubNode.problem(ErrorCode.UNAVAILABLE),
                stream(event("2").replace("\n", "\r\n") + event("3") + event("4")));
        List<String> seen = new ArrayList<>();

        journal.tail(EventQuery.all().topic("t"), event -> seen.add(event.id()) && seen.size() < 3);

        assertThat(seen).containsExactly("1", "2", "3");
        assertThat(node.lines())
                .containsExactly(
                        "GET /v1/events?topic=t", "GET /v1/events?after=1&topic=t", "GET /v1/events?after=1&topic=t");
    }

    @Test
    void anIdWithoutAnEventMovesTheCursor() throws IOException {
        node.next(stream("id: 7\n\n"), stream(event("8")));

        journal.tail(EventQuery.all(), event -> false);

        assertThat(node.last().url()).isEqualTo("/v1/events?after=7");
    }

    @Test
    void aTailEndsWhenItsPermissionIsRemoved() {
        node.next(stream(event("1")), StubNode.problem(ErrorCode.FORBIDDEN));

        assertThatThrownBy(() -> journal.tail(EventQuery.all(), event -> true)).isInstanceOf(ProblemException.class);
        assertThat(node.requests).hasSize(2);
    }

    @Test
    void aTailDoesNotWaitForANodeThatWasNeverReached() {
        node.stop();

        assertThatThrownBy(() -> journal.tail(EventQuery.all(), event -> true))
                .hasMessageContaining("No Cloakroom answers");
        assertThat(node.clock.sleeps).isEmpty();
    }

    @Test
    void aWriteIsRepeatedOnlyIfTheNodeHasRejectedIt() {
        node.next(StubNode.problem(ErrorCode.UNAVAILABLE), StubNode.DISCONNECT);

        assertThatThrownBy(() -> journal.log(LogEntry.of("once"))).isInstanceOf(IOException.class);
        assertThat(node.requests).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"5001, 1, 5000", "40, 30000, 34"})
    void aLongListIsSplitAtTheNodesLimits(int count, int length, int firstBatch) throws IOException {
        node.otherwise(StubNode.status(204));

        journal.log(Collections.nCopies(count, LogEntry.of("x".repeat(length))));

        assertThat(node.requests)
                .extracting(request -> (int) request.text().lines().count())
                .containsExactly(firstBatch, count - firstBatch);
    }

    private static String event(String id) {
        return "id: " + id + "\ndata: " + Json.write(Map.of("id", id, "text", "a: b")) + "\n\n";
    }

    private static StubNode.Responder stream(String text) {
        return StubNode.body(200, "text/event-stream", text.getBytes(UTF_8));
    }
}
