package dev.cloakroom.sql;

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
        boolean publish) {
    public Envelope withContentType(String type) {
        return new Envelope(inbox, name, sender, type, properties, keep, publish);
    }

    /** Its own properties come before these. */
    public Envelope withProperties(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(more);
        all.putAll(properties);
        return new Envelope(inbox, name, sender, contentType, all, keep, publish);
    }
}
