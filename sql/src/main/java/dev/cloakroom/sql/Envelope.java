package dev.cloakroom.sql;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to make a message of a draft, whatever becomes of its inbox meanwhile. Its JSON is stored, so its
 * form is fixed.
 *
 * @param name null to name the message by its id
 * @param publish false to stage only
 */
public record Envelope(
        String inbox,
        @Nullable String name,
        @Nullable String sender,
        String contentType,
        Map<String, String> properties,
        Keep keep,
        boolean publish,
        @Nullable String traceparent) {
    private static final int MOST_PROPERTIES = 64;

    /** Refuses too many properties, each of which travels with every placeholder and notification. */
    public Envelope {
        if (properties.size() > MOST_PROPERTIES) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE, "A message can have " + MOST_PROPERTIES + " properties at most.");
        }
    }

    public Envelope withContentType(String type) {
        return new Envelope(inbox, name, sender, type, properties, keep, publish, traceparent);
    }

    public Envelope withTraceparent(@Nullable String parent) {
        return new Envelope(inbox, name, sender, contentType, properties, keep, publish, parent);
    }

    /** Its own properties come before these. */
    public Envelope withProperties(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(more);
        all.putAll(properties);
        return new Envelope(inbox, name, sender, contentType, all, keep, publish, traceparent);
    }
}
