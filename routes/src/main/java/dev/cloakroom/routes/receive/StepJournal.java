package dev.cloakroom.routes.receive;

import dev.cloakroom.journal.Spans;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import dev.cloakroom.sql.payload.UploadMetadata;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Describes what an inbox's steps have done, in events and spans. An event belongs to the upload's id, which is that of its first message. */
record StepJournal(EventDao events, Spans spans, Clock clock) {
    private static final Logger LOG = LoggerFactory.getLogger(StepJournal.class);

    Instant now() {
        return clock.instant();
    }

    /** Returns the event for a step that has passed. It is written with the upload's commit. */
    JournalEntry stepRan(
            UUID upload, UploadMetadata sent, String type, Instant start, long inputs, long results, long bytes) {
        spans.step(type, sent.traceparent(), sent.tracestate(), start, null);
        String text = "The step " + type
                + (results == 0 ? " has passed " + files(inputs) : " has made " + files(results) + " of " + inputs)
                + ".";
        return new JournalEntry(JournalTopics.MESSAGE, "info", text)
                .time(now())
                .step("step")
                .message(upload)
                .startedAt(start)
                .counts(
                        results == 0
                                ? Map.of("files", inputs)
                                : Map.of("files", inputs, "results", results, "resultBytes", bytes));
    }

    /** Writes the event for a step that has failed. */
    void refuse(UUID upload, UploadMetadata sent, String type, Instant start, ProblemException failure) {
        spans.step(
                type,
                sent.traceparent(),
                sent.tracestate(),
                start,
                failure.problem().code());
        String text = "Inbox " + sent.inbox() + " has refused "
                + (sent.name() == null ? "an upload" : Json.write(sent.name()))
                + (sent.sender() == null ? "" : " from " + Json.write(sent.sender())) + " at the step " + type + ". "
                + failure.getMessage();
        try {
            events.add(List.of(new JournalEntry(JournalTopics.MESSAGE, "warn", text)
                    .time(now())
                    .step("refused")
                    .message(upload)
                    .actor(sent.sender())
                    .code(failure.problem().code())
                    .startedAt(start)));
        } catch (JdbiException e) {
            LOG.warn("A refusal was not written to the journal: {}", Failures.describe(e));
        }
    }

    private static String files(long count) {
        return count + (count == 1 ? " file" : " files");
    }
}
