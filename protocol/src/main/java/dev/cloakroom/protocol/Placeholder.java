package dev.cloakroom.protocol;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.net.URI;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The CloudEvent that a consumer gets instead of a payload. Treat its URLs as opaque.
 *
 * @param id different for each attempt
 * @param subject the message's name
 * @param dataref the URL of the payload
 * @param deliveryid the same for each attempt, so that a consumer can drop duplicates
 * @param size the payload's size. It is written as a string, because CloudEvents integers have 32 bits
 * @param acktimeoutms how long the node waits for an ACK or NACK after the latest request for {@code dataref}
 * @param traceparent the W3C trace context that came with the upload
 * @param tracestate the tracing systems' own part of that context
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Placeholder(
        String specversion,
        String type,
        String source,
        UUID id,
        Instant time,
        String subject,
        String datacontenttype,
        URI dataref,
        UUID messageid,
        UUID deliveryid,
        String outlet,
        int attempt,
        @JsonFormat(shape = JsonFormat.Shape.STRING) long size,
        @Nullable String sha256,
        String crc32c,
        @Nullable String sender,
        URI ackurl,
        URI nackurl,
        @JsonFormat(shape = JsonFormat.Shape.STRING) long acktimeoutms,
        @Nullable String traceparent,
        @Nullable String tracestate) {

    /** A placeholder without a {@code tracestate}. */
    public Placeholder(
            String specversion,
            String type,
            String source,
            UUID id,
            Instant time,
            String subject,
            String datacontenttype,
            URI dataref,
            UUID messageid,
            UUID deliveryid,
            String outlet,
            int attempt,
            long size,
            @Nullable String sha256,
            String crc32c,
            @Nullable String sender,
            URI ackurl,
            URI nackurl,
            long acktimeoutms,
            @Nullable String traceparent) {
        this(
                specversion,
                type,
                source,
                id,
                time,
                subject,
                datacontenttype,
                dataref,
                messageid,
                deliveryid,
                outlet,
                attempt,
                size,
                sha256,
                crc32c,
                sender,
                ackurl,
                nackurl,
                acktimeoutms,
                traceparent,
                null);
    }

    public static final String TYPE = "dev.cloakroom.placeholder.v1";
}
