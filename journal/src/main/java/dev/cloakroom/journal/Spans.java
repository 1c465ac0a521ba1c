package dev.cloakroom.journal;

import dev.cloakroom.protocol.Headers;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.payload.UploadMetadata;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Creates OpenTelemetry spans. A message stores its trace context as W3C headers, so a span's parent may have ended days ago on another
 * node.
 */
public final class Spans {
    /** Records nothing, and leaves each trace context as it is. */
    public static final Spans NONE = new Spans(null);

    private static final W3CTraceContextPropagator W3C = W3CTraceContextPropagator.getInstance();
    private static final TextMapGetter<Map<String, String>> HEADERS = new TextMapGetter<>() {
        @Override
        @SuppressWarnings("deprecation") // The interface still requires it.
        public Iterable<String> keys(Map<String, String> headers) {
            return headers.keySet();
        }

        @Override
        public @Nullable String get(@Nullable Map<String, String> headers, String key) {
            return headers == null ? null : headers.get(key);
        }
    };

    private final @Nullable OpenTelemetry telemetry;

    public Spans(@Nullable OpenTelemetry telemetry) {
        this.telemetry = telemetry;
    }

    /** Starts the span of an upload. */
    public OpenSpan receive(UUID id, UploadMetadata upload, long size) {
        return start("receive", SpanKind.SERVER, upload.traceparent(), upload.tracestate(), Ids.timeOf(id))
                .set("cloakroom.inbox", upload.inbox())
                .set("cloakroom.message.id", id.toString())
                .set("cloakroom.message.size", size);
    }

    public OpenSpan attempt(Attempt attempt) {
        MessageMetadata message = attempt.message();
        return start("attempt", SpanKind.CLIENT, message.traceparent(), message.tracestate(), attempt.startedAt())
                .set("cloakroom.outlet", attempt.outlet())
                .set("cloakroom.message.id", message.id().toString())
                .set("cloakroom.delivery.id", attempt.id().deliveryId().toString())
                .set("cloakroom.attempt", attempt.id().attempt());
    }

    /** Records a step that has just ended, under the span of its upload or attempt. */
    public void step(
            String type,
            @Nullable String traceparent,
            @Nullable String tracestate,
            Instant start,
            @Nullable String errorCode) {
        try (OpenSpan span = start("step " + type, SpanKind.INTERNAL, traceparent, tracestate, start)) {
            span.set("cloakroom.step", type);
            Optional.ofNullable(errorCode).ifPresent(span::fail);
        }
    }

    private OpenSpan start(
            String name, SpanKind kind, @Nullable String traceparent, @Nullable String tracestate, Instant start) {
        if (telemetry == null) {
            return new OpenSpan(Span.getInvalid(), traceparent);
        }
        Map<String, String> headers = new HashMap<>();
        Optional.ofNullable(traceparent).ifPresent(value -> headers.put(Headers.TRACEPARENT, value));
        Optional.ofNullable(tracestate).ifPresent(value -> headers.put(Headers.TRACESTATE, value));
        Span span = telemetry
                .getTracer("dev.cloakroom")
                .spanBuilder(name)
                .setSpanKind(kind)
                .setParent(W3C.extract(Context.root(), headers, HEADERS))
                .setStartTimestamp(start)
                .startSpan();
        W3C.inject(Context.root().with(span), headers, (unused, key, value) -> headers.put(key, value));
        return new OpenSpan(span, headers.get(Headers.TRACEPARENT));
    }

    /** A span that closing ends. It carries ids and error codes, but no name, property or error text. */
    public static final class OpenSpan implements AutoCloseable {
        private final Span span;
        private final @Nullable String traceparent;

        private OpenSpan(Span span, @Nullable String traceparent) {
            this.span = span;
            this.traceparent = traceparent;
        }

        /** Returns the header for the work that follows from this span. */
        public @Nullable String traceparent() {
            return traceparent;
        }

        public void fail(String code) {
            span.setStatus(StatusCode.ERROR).setAttribute("error.type", code);
        }

        @Override
        public void close() {
            span.end();
        }

        private OpenSpan set(String key, String value) {
            span.setAttribute(key, value);
            return this;
        }

        private OpenSpan set(String key, long value) {
            span.setAttribute(key, value);
            return this;
        }
    }
}
