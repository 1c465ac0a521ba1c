package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.EventQuery;
import dev.cloakroom.client.LogEntry;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.EventPage;
import dev.cloakroom.protocol.Message;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhenTheJournalIsKeptIT {
    private static NodeProcess node;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started("""
                outlets: { out: { type: folder, path: out, retry: { attempts: 2, delay: 10ms } } }
                rules: [ { when: "name = 'ruled'", then: terminate } ]
                """);
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @Test
    void aMessagesHistoryHasEveryStepAndItsActor() throws Exception {
        Path taken = Files.writeString(node.home.resolve("out/late"), "");
        Message message = node.awaitSettled(node.send("default", "late", new byte[5]));
        Files.delete(taken);
        node.client
                .journal()
                .log(LogEntry.of("Made by the export").message(message.id()).count("inserted", 3));
        node.client.retry(message.id(), Selection.all());
        node.awaitEmptyStores();

        List<Event> history = node.client.journal().history(message.id());
        assertThat(history)
                .extracting(Event::step, Event::outlet, Event::code, Event::actor, Event::counts)
                .containsExactly(
                        tuple("received", null, null, null, Map.of("bytes", 5L)),
                        tuple("attempt-failed", "out", "file-exists", null, Map.of()),
                        tuple("attempt-failed", "out", "file-exists", null, Map.of()),
                        tuple("suspended", "out", "file-exists", null, Map.of()),
                        tuple(null, null, null, null, Map.of("inserted", 3L)),
                        tuple("retried", "out", null, "an operator at 127.0.0.1", Map.of()),
                        tuple("delivered", "out", null, null, Map.of("bytes", 5L)),
                        tuple("deleted", null, null, null, Map.of()));
        assertThat(history.get(6).host())
                .isEqualTo(Files.readString(node.data("node")).strip());
        assertThat(history.get(6).durationMs()).isBetween(0L, history.get(6).elapsedMs());
        assertThat(history.get(7).elapsedMs())
                .isGreaterThanOrEqualTo(history.get(6).elapsedMs());
        assertThat(node.run("show", message.id().toString()).ok())
                .containsSubsequence("received", "file-exists", "Made by the export", "deleted");
    }

    @Test
    void rulesAndPausesAreRecorded() throws Exception {
        Files.writeString(node.home.resolve("out/ruled"), "");
        node.client.pause("out");
        node.client.pause("out");
        node.client.resume("out");
        Message message = node.send("default", "ruled", new byte[1]);
        node.awaitEmptyStores();

        assertThat(node.client.journal().history(message.id()))
                .extracting(Event::step, Event::actor)
                .contains(tuple("terminated", "rule 1"));
        assertThat(events("cloakroom.out*")).extracting(Event::step).containsExactly("paused", "resumed");
    }

    @Test
    void tracingAddsFineStepsOnlyWhileItIsOn() throws Exception {
        node.run("trace", "on").ok();
        Message traced = node.send("default", "traced", new byte[100]);
        node.awaitEmptyStores();
        node.client.journal().trace(false);
        node.send("default", "untraced", new byte[100]);
        node.awaitEmptyStores();

        await().untilAsserted(() -> assertThat(events("*.trace"))
                .extracting(Event::step)
                .contains("receiving", "placeholder", "attempt", "sending", "ACK"));
        assertThat(events("*.trace"))
                .allMatch(event -> traced.id().equals(event.messageId()))
                .anyMatch(event -> event.text().startsWith("In transaction 0:"));
    }

    @Test
    void aBatchIsStoredCompletelyAndReadBackInOrder() throws Exception {
        List<String> texts = IntStream.range(0, 6_000)
                .mapToObj(i -> i + " \"é\\\n" + "x".repeat(200))
                .toList();
        node.client
                .journal()
                .log(texts.stream()
                        .map(text -> LogEntry.of(text).topic("batch").level("WARNING"))
                        .toList());

        assertThat(events("batch"))
                .allMatch(event -> event.level().equals("warn"))
                .extracting(Event::text)
                .isEqualTo(texts);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"level": "loud", "text": "x"}              | level must be one of
            {"topic": "cloakroom.message", "text": "x"} | Cloakroom's own
            {"counts": {"n": 1.5}, "text": "x"}         | whole number
            {"time": "1900-01-01T00:00:00Z", "text": "x"} | from 1970
            {"host": "h"}                               | text is required
            """)
    void anInvalidEventIsRejectedBothOverHttpAndInSql(String json, String cause) throws Exception {
        byte[] batch = ("{\"topic\": \"refused\", \"text\": \"good\"}\r\n\r\n" + json).getBytes(UTF_8);

        assertThat(NodeProcess.problem(
                                node.request("POST", "/v1/events", batch, "Content-Type", "application/x-ndjson"))
                        .detail())
                .contains("line 3", cause);
        assertThat(events("refused")).isEmpty();
        assertThatThrownBy(() -> node.database()
                        .useHandle(handle -> handle.execute(
                                "INSERT INTO cloakroom.log SELECT * FROM json_populate_record(CAST(NULL AS cloakroom.log), CAST(? AS json))",
                                json)))
                .hasMessageContaining(cause);
    }

    @Test
    void severalEventsWithoutTheirContentTypeAreRefusedAndNotCutToOne() throws Exception {
        assertThat(NodeProcess.problem(node.post("/v1/events", "{\"text\": \"a\"}\n{\"text\": \"b\"}"))
                        .detail())
                .contains("application/x-ndjson");
        assertThat(node.post("/v1/events", " ".repeat(2 << 20)).statusCode()).isEqualTo(413);
    }

    @Test
    void aTailResumesFromItsLastEventIdAndGetsWhatCommitsLate() throws Exception {
        String last;
        try (Handle late = node.database().open()) {
            late.begin().execute("INSERT INTO cloakroom.log (topic, text) VALUES ('sse', 'late')");
            node.client.journal().log(LogEntry.of("early").topic("sse"));
            List<String> first = firstOfTail("0-0");
            assertThat(first.get(1)).contains("early");
            last = first.get(0).substring("id: ".length());
            late.commit();
        }

        assertThat(firstOfTail(last).get(1)).contains("late");
    }

    /** Returns the id line and the data line of the first event after {@code lastEventId}. */
    private static List<String> firstOfTail(String lastEventId) throws IOException {
        URLConnection connection = node.url("/v1/events?topic=sse").toURL().openConnection();
        connection.setRequestProperty("Accept", "text/event-stream");
        connection.setRequestProperty("Last-Event-ID", lastEventId);
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8))) {
            List<String> read = new ArrayList<>(List.of(""));
            await().until(() ->
                    read.add(lines.readLine()) && read.get(read.size() - 1).startsWith("data: "));
            return read.subList(read.size() - 2, read.size());
        }
    }

    private static List<Event> events(String topic) throws IOException {
        List<Event> all = new ArrayList<>();
        for (String next = "0-0"; next != null; ) {
            EventPage page = node.client
                    .journal()
                    .events(EventQuery.all().topic(topic).limit(1_000).after(next));
            all.addAll(page.items());
            next = page.next();
        }
        return all;
    }
}
