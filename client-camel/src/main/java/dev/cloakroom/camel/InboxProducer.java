package dev.cloakroom.camel;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Headers;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Message;
import org.apache.camel.StreamCache;
import org.apache.camel.WrappedFile;
import org.apache.camel.support.DefaultProducer;

/** Uploads the body of each exchange, and returns when the node has stored it durably. */
final class InboxProducer extends DefaultProducer {
    private final Cloakroom client;
    private final String inbox;

    InboxProducer(CloakroomEndpoint endpoint, Cloakroom client, String inbox) {
        super(endpoint);
        this.client = client;
        this.inbox = inbox;
    }

    @Override
    public void process(Exchange exchange) throws IOException, InvalidPayloadException {
        Message message = exchange.getMessage();
        Parcel parcel = bodyOf(message);
        header(message, Exchange.FILE_NAME).ifPresent(parcel::name);
        header(message, Exchange.CONTENT_TYPE).ifPresent(parcel::contentType);
        header(message, CloakroomHeaders.SENDER).ifPresent(parcel::sender);
        header(message, CloakroomHeaders.KEY).ifPresent(parcel::key);
        header(message, Headers.TRACEPARENT).ifPresent(parcel::traceparent);
        header(message, Headers.TRACESTATE).ifPresent(parcel::tracestate);
        String prefix = CloakroomHeaders.PROPERTY_PREFIX;
        for (String name : message.getHeaders().keySet()) {
            if (name.regionMatches(true, 0, prefix, 0, prefix.length())) {
                header(message, name).ifPresent(value -> parcel.property(name.substring(prefix.length()), value));
            }
        }
        message.setHeader(
                CloakroomHeaders.MESSAGE_ID, client.send(inbox, parcel).id().toString());
    }

    /** A file is sent as a file, so that its upload can resume from any offset. */
    private static Parcel bodyOf(Message message) throws IOException, InvalidPayloadException {
        Object body = message.getBody() instanceof WrappedFile<?> wrapped && wrapped.getFile() instanceof File file
                ? file
                : message.getBody();
        if (body instanceof File file) {
            return Parcel.of(file.toPath());
        }
        if (body instanceof Path path) {
            return Parcel.of(path);
        }
        if (body instanceof StreamCache cache) {
            cache.reset();
        }
        return Parcel.of(message.getMandatoryBody(InputStream.class));
    }

    private static Optional<String> header(Message message, String name) {
        return Optional.ofNullable(message.getHeader(name, String.class));
    }
}
