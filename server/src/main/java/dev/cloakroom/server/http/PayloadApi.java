package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.sql.Catalog;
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

/** Serves staged payloads. A full download that fails its checksum is cut off before its end. */
public final class PayloadApi implements Api {
    static final int MAX_DOWNLOADS = 64;

    private final Catalog catalog;
    private final Staging staging;
    private final ConcurrencyLimit downloads = new ConcurrencyLimit(MAX_DOWNLOADS, "downloads");

    public PayloadApi(Catalog catalog, Staging staging) {
        this.catalog = catalog;
        this.staging = staging;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/messages/{id}/payload", this::download, RequiredPermission.SEND_OR_ADMIN);
        routes.head("/v1/messages/{id}/payload", this::download, RequiredPermission.SEND_OR_ADMIN);
    }

    private void download(Context context) throws IOException {
        Message message = MessageApi.find(catalog, Requests.id(context));
        AuthFilter.access(context).require(caller -> {
            if (!caller.ownsMessage(message)) {
                throw MessageApi.notFound(message.id());
            }
        });
        serve(context, message);
    }

    /**
     * Serves a {@code GET} or a {@code HEAD}. Only a GET needs a slot, because consumers keep attempts alive with HEAD.
     */
    void serve(Context context, Message message) throws IOException {
        requireStaged(message);
        boolean withBody = !context.method().equals(HandlerType.HEAD);
        Optional<ByteRange> range = range(context, message);
        long length = range.map(ByteRange::length).orElse(message.size());
        try (ConcurrencyLimit.Slot unused = withBody ? downloads.acquire() : () -> {};
                InputStream bytes = length == message.size()
                        ? staging.reader().open(message.id(), length, message.crc32c())
                        : staging.reader()
                                .openFrom(message.id(), range.orElseThrow().first())) {
            if (withBody) {
                AuditFilter.recordDownload(context, message.id(), length);
            }
            setHeaders(context.res(), message, length);
            range.ifPresent(part -> context.status(HttpStatus.PARTIAL_CONTENT)
                    .header("Content-Range", "bytes " + part.first() + "-" + part.last() + "/" + message.size()));
            if (withBody && length > 0) {
                send(bytes, length, message, accessCheckedOutput(context));
            }
        } catch (IOException | ProblemException e) {
            if (!context.res().isCommitted()) {
                context.res().reset();
            }
            // The payload may just have been deleted normally. If so, report that instead.
            requireStaged(MessageApi.find(catalog, message.id()));
            throw e;
        }
    }

    /** Returns the response stream, which fails as soon as the caller loses its access. */
    static OutputStream accessCheckedOutput(Context context) throws IOException {
        RequestAccess access = AuthFilter.access(context);
        return new ProxyOutputStream(context.res().getOutputStream()) {
            @Override
            protected void beforeWrite(int count) {
                access.recheck();
            }
        };
    }

    /**
     * Holds back the last byte until it is known that the payload is still staged. A range has no checksum, and a
     * payload that was handed over during the download may have been modified.
     */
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
                    "The payload of message " + message.id() + " was deleted after the message was " + message.state()
                            + (message.state() == State.TERMINATED
                                    ? "."
                                    : ". To retain payloads for longer, set keep on the inbox."));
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

    private static void setHeaders(HttpServletResponse response, Message message, long length) {
        response.setContentType(message.contentType());
        response.setContentLengthLong(length);
        response.setHeader("Accept-Ranges", "bytes");
        response.setHeader("ETag", entityTag(message));
        response.setHeader("Repr-Digest", Headers.digest(message.sha256(), message.crc32c()));
        // HTML from a sender must never run with this node's origin.
        response.setHeader("Content-Disposition", Headers.attachment(message.name()));
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setHeader("Content-Security-Policy", "sandbox");
    }

    private static String entityTag(Message message) {
        return "\"" + message.id() + "\"";
    }
}
