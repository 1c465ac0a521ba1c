package dev.cloakroom.sql.payload;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The data needed to turn a draft into a message, even if its inbox is changed or removed in the meantime. Its JSON is
 * stored, so a field can only be added.
 *
 * @param name the message's name, or null to use its id
 * @param publish false to stage the payload without creating deliveries
 */
public record UploadMetadata(
        String inbox,
        @Nullable String name,
        @Nullable String sender,
        String contentType,
        Map<String, String> properties,
        PayloadRetention keep,
        boolean publish,
        @Nullable String traceparent,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String tracestate,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable UUID parent) {
    private static final int MAX_PROPERTIES = 64;

    /** Limits the number of properties, because every placeholder and notification carries all of them. */
    public UploadMetadata {
        if (properties.size() > MAX_PROPERTIES) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE, "A message can have " + MAX_PROPERTIES + " properties at most.");
        }
    }

    public UploadMetadata withAttributes(@Nullable String newName, String newType, Map<String, String> newProperties) {
        return new UploadMetadata(
                inbox, newName, sender, newType, newProperties, keep, publish, traceparent, tracestate, parent);
    }

    /** Returns a copy with a trace context and a parent message. */
    public UploadMetadata withOrigin(
            @Nullable String newTraceparent, @Nullable String newTracestate, @Nullable UUID newParent) {
        return new UploadMetadata(
                inbox, name, sender, contentType, properties, keep, publish, newTraceparent, newTracestate, newParent);
    }

    public UploadMetadata withOriginOf(UploadMetadata other) {
        return withOrigin(other.traceparent, other.tracestate, other.parent);
    }

    /** Returns a copy with more properties. Existing properties take precedence. */
    public UploadMetadata withProperties(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(more);
        all.putAll(properties);
        return new UploadMetadata(
                inbox, name, sender, contentType, all, keep, publish, traceparent, tracestate, parent);
    }
}
