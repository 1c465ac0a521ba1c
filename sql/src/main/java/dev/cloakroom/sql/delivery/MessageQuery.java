package dev.cloakroom.sql.delivery;

import dev.cloakroom.sql.jdbc.TextSearch;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query for the messages that match all criteria.
 *
 * @param properties the properties that a message must have
 * @param startedSince excludes messages whose upload began before this time
 */
public record MessageQuery(
        Map<Criterion, String> criteria,
        Map<String, String> properties,
        @Nullable Instant startedSince,
        @Nullable Cursor after,
        int limit) {

    /** Returns the texts that the table {@code message_term} has for each matching message. */
    List<String> terms() {
        return Stream.concat(
                        properties.entrySet().stream().map(property -> property.getKey() + "=" + property.getValue()),
                        Stream.ofNullable(criteria.get(Criterion.PROPERTY_VALUE))
                                .map(value -> "=" + value))
                .toList();
    }

    /** A search criterion. {@link #toString} returns its parameter name, in SQL and in the HTTP API. */
    public enum Criterion {
        // With a plain comparison, the planner expects few matches, and so computes the state of the whole backlog
        // before it sorts.
        STATE("CASE WHEN state = :state THEN TRUE ELSE FALSE END"),
        INBOX("inbox = :inbox"),
        NAME("name = :name"),
        SENDER("sender = :sender"),
        // The second half lets the index of batches be used.
        BATCH("batch = CAST(:batch AS uuid) AND (id = CAST(:batch AS uuid) OR batch <> id)"),
        PARENT("parent = CAST(:parent AS uuid)"),
        PROPERTY_VALUE("(SELECT bool_or(value = :propertyValue) FROM jsonb_each_text(properties))"),
        NAME_CONTAINS(TextSearch.condition("name", "nameContains")),
        SENDER_CONTAINS(TextSearch.condition("sender", "senderContains")),
        ID_CONTAINS("strpos(CAST(id AS text), lower(:idContains)) > 0"),
        SINCE("received_at >= CAST(:since AS timestamptz)"),
        UNTIL("received_at < CAST(:until AS timestamptz)"),
        STORE("id IN (SELECT id FROM cloakroom.payload WHERE store = :store AND state = 'staged')"),
        OUTLET("id IN (SELECT message FROM cloakroom.delivery WHERE outlet = :outlet)"),
        CODE("""
                id IN (SELECT message FROM cloakroom.delivery WHERE error_code = :code
                       UNION ALL SELECT message FROM cloakroom.suspension WHERE code = :code)""");

        final String condition;

        Criterion(String condition) {
            this.condition = condition;
        }

        /** Returns the SQL arguments for the condition. */
        Map<String, String> arguments(String value) {
            return switch (this) {
                case NAME_CONTAINS, SENDER_CONTAINS -> TextSearch.arguments(toString(), value);
                default -> Map.of(toString(), value);
            };
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace("_c", "C").replace("_v", "V");
        }
    }

    /** Identifies the last message of a page. */
    public record Cursor(Instant receivedAt, UUID id) {
        private static final Pattern FORMAT =
                Pattern.compile("(\\d{1,14})_([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})");

        /** Parses the output of {@link #toString}. Returns empty for any other text. */
        public static Optional<Cursor> parse(String text) {
            Matcher parts = FORMAT.matcher(text);
            return parts.matches()
                    ? Optional.of(new Cursor(
                            Instant.ofEpochMilli(Long.parseLong(parts.group(1))), UUID.fromString(parts.group(2))))
                    : Optional.empty();
        }

        @Override
        public String toString() {
            return receivedAt.toEpochMilli() + "_" + id;
        }
    }
}
