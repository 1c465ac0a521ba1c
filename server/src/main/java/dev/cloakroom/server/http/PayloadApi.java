package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.staging.PayloadException;
import dev.cloakroom.staging.Staging;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.ProxyOutputStream;

/** Serves staged payloads. A whole one that fails its checksum is cut off before its end. */
public final class PayloadApi implements Api {
    static final int MOST_DOWNLOADS = 64;

    private final Catalog catalog;
    private final Staging staging;
    private final Slots downloads = new Slots(MOST_DOWNLOADS, "downloads");

    public PayloadApi(Catalog catalog, Staging staging) {
        this.catalog = catalog;
        this.staging = staging;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/messages/{id}/payload", this::download, Need.SEND_OR_ADMIN);
        routes.head("/v1/messages/{id}/payload", this::download, Need.SEND_OR_ADMIN);
    }

    private void download(Context context) throws IOException {
        Message message = MessageApi.find(catalog, Requests.id(context));
        Gate.access(context).require(caller -> {
            if (!caller.ownsMessage(message)) {
                throw MessageApi.unknown(message.id());
            }
        });
        serve(context, message);
    }

    /** Answers a {@code GET} or a {@code HEAD}. Only the first takes a slot, since the second keeps attempts alive. */
    void serve(Context context, Message message) throws IOException {
        requireStaged(message);
        boolean withBody = !context.method().equals(HandlerType.HEAD);
        Optional<ByteRange> range = range(context, message);
        long length = range.map(ByteRange::length).orElse(message.size());
        try (Slots.Slot unused = withBody ? downloads.take() : () -> {};
                InputStream bytes = length == message.size()
                        ? staging.open(message.id(), length, message.crc32c())
                        : staging.openFrom(message.id(), range.orElseThrow().first())) {
            describe(context.res(), message, length);
            range.ifPresent(part -> context.status(HttpStatus.PARTIAL_CONTENT)
                    .header("Content-Range", "bytes " + part.first() + "-" + part.last() + "/" + message.size()));
            if (withBody && length > 0) {
                send(bytes, length, message, whileAllowed(context));
            }
        } catch (IOException | ProblemException e) {
            if (!context.res().isCommitted()) {
                context.res().reset();
            }
            // It may have been deleted rightly, just now.
            requireStaged(MessageApi.find(catalog, message.id()));
            throw e;
        }
    }

    /** The answer's body, which fails once the caller has lost its access. */
    private static OutputStream whileAllowed(Context context) throws IOException {
        RequestAccess access = Gate.access(context);
        return new ProxyOutputStream(context.res().getOutputStream()) {
            @Override
            protected void beforeWrite(int count) {
                access.recheck();
            }
        };
    }

    /** No checksum guards a range, and a payload that has been handed over meanwhile may have been written to. */
    private void send(InputStream bytes, long length, Message message, OutputStream out) throws IOException {
        IOUtils.copyLarge(bytes, out, 0, length - 1, new byte[64 * 1024]);
        int last = bytes.read();
        if (last < 0) {
            throw PayloadException.corrupt(message.id(), "is shorter than it was");
        }
        if (length < message.size() && catalog.payloads().storeOf(message.id()).isEmpty()) {
            throw PayloadException.missing(message.id());
        }
        out.write(last);
    }

    private static void requireStaged(Message message) {
        if (!message.staged()) {
            throw new ProblemException(
                    ErrorCode.PAYLOAD_GONE,
                    "The payload of message " + message.id() + " was deleted when it had been " + message.state()
                            + ". An inbox's keep holds payloads for longer.");
        }
    }

    private static Optional<ByteRange> range(Context context, Message message) {
        String condition = context.header("If-Range");
        Optional<ByteRange> range = Optional.ofNullable(context.header("Range"))
                .filter(header -> condition == null || condition.equals(entityTag(message)))
                .flatMap(header -> ByteRange.parse(header, message.size()));
        if (range.isPresent() && range.get().length() <= 0) {
            context.header("Content-Range", "bytes */" + message.size());
            throw new ProblemException(
                    ErrorCode.BAD_RANGE,
                    "The payload has " + message.size() + " bytes, and none of them is in the range.");
        }
        return range;
    }

    private static void describe(HttpServletResponse response, Message message, long length) {
        response.setContentType(message.contentType());
        response.setContentLengthLong(length);
        response.setHeader("Accept-Ranges", "bytes");
        response.setHeader("ETag", entityTag(message));
        response.setHeader("Repr-Digest", Headers.digest(message.sha256(), message.crc32c()));
        // A sender's page must never run with this node's origin.
        response.setHeader("Content-Disposition", Headers.attachment(message.name()));
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setHeader("Content-Security-Policy", "sandbox");
    }

    private static String entityTag(Message message) {
        return "\"" + message.id() + "\"";
    }
}
