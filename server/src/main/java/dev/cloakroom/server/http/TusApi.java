package dev.cloakroom.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.ResumableUploadService;
import dev.cloakroom.routes.receive.UploadChunk;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.eclipse.jetty.io.EndPoint;
import org.jspecify.annotations.Nullable;

/** Implements version 1.0.0 of tus, the protocol for resumable uploads. */
final class TusApi implements Api {
    static final String UPLOADS = "/v1/uploads/";

    private static final String VERSION = "1.0.0";
    private static final String CHUNK_CONTENT_TYPE = "application/offset+octet-stream";
    private static final String EXTENSIONS =
            "creation,creation-with-upload,creation-defer-length,expiration,checksum,termination,concatenation";

    private final ResumableUploadService uploads;
    private final UploadLimiter limiter;
    private final @Nullable URI publicUrl;

    TusApi(ResumableUploadService uploads, UploadLimiter limiter, @Nullable URI publicUrl) {
        this.uploads = uploads;
        this.limiter = limiter;
        this.publicUrl = publicUrl;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        Stream.of(
                        HandlerType.HEAD,
                        HandlerType.PATCH,
                        HandlerType.DELETE,
                        HandlerType.OPTIONS,
                        HandlerType.POST,
                        HandlerType.GET,
                        HandlerType.PUT)
                .forEach(method ->
                        routes.addHttpHandler(method, UPLOADS + "{id}", this::dispatch, RequiredPermission.SEND));
    }

    /**
     * Whether this is a tus request. Any tus header counts, so that a creation request without the version is not
     * mistaken for the upload of an empty file. The IETF draft for resumable uploads also uses {@code Upload-Length},
     * and is recognized by a header of its own.
     */
    static boolean isTusRequest(Context context) {
        return (context.header("Upload-Length") != null && context.header(UploadHeaders.UPLOAD_COMPLETE) == null)
                || Stream.of("Tus-Resumable", "Upload-Defer-Length", "Upload-Concat", "Upload-Offset")
                        .anyMatch(header -> context.header(header) != null);
    }

    static String method(Context context) {
        return requireNonNullElse(
                context.header("X-HTTP-Method-Override"), context.req().getMethod());
    }

    static void requireVersion(Context context) {
        context.header("Tus-Resumable", VERSION);
        if (!VERSION.equals(context.header("Tus-Resumable"))) {
            context.header("Tus-Version", VERSION);
            throw new ProblemException(
                    ErrorCode.UNSUPPORTED_VERSION, "A tus request needs Tus-Resumable: " + VERSION + ".");
        }
    }

    static Context describe(Context context) {
        return context.status(HttpStatus.NO_CONTENT)
                .header("Tus-Resumable", VERSION)
                .header("Tus-Version", VERSION)
                .header("Tus-Extension", EXTENSIONS)
                .header("Tus-Checksum-Algorithm", DigestHeader.TUS_ALGORITHMS);
    }

    void create(Context context, Inbox inbox) throws IOException, InterruptedException {
        if (!method(context).equals("POST")) {
            throw Requests.badRequest(
                    "A tus upload starts with POST. Send its bytes to the URL in the response's Location header.");
        }
        TusHeaders tus = new TusHeaders(UploadHeaders.of(context));
        UploadMetadata metadata = tus.uploadMetadata(inbox);
        UploadOptions options = tus.uploadOptions();
        UploadState upload;
        try (ConcurrencyLimit.Slot unused = limiter.acquire()) {
            if (options.isConcatenation() || !hasBytes(context)) {
                requireNoBody(context);
            }
            upload = options.isConcatenation()
                    ? uploads.concatenate(inbox, metadata, options, tus.partials())
                    : uploads.create(inbox, metadata, options, chunk(context, tus, 0));
        }
        // Behind a proxy, the request's scheme and host may differ from those that the client used.
        String node = Objects.toString(publicUrl, "");
        setProgressHeaders(context.status(HttpStatus.CREATED).header("Location", node + UPLOADS + upload.id()), upload);
    }

    private void dispatch(Context context) throws InterruptedException {
        context.header("Tus-Resumable", VERSION).header("Cache-Control", "no-store");
        UUID id = Requests.id(context);
        uploads.peek(id)
                .ifPresent(upload -> AuthFilter.access(context).require(caller -> {
                    if (!caller.owns(upload.options().token())) {
                        throw new ProblemException(ErrorCode.NOT_FOUND, "There is no upload " + id + ".");
                    }
                    caller.require(Caller.SEND + upload.metadata().inbox());
                }));
        if (method(context).equals("OPTIONS")) {
            describe(context);
            return;
        }
        requireVersion(context);
        switch (method(context)) {
            case "HEAD" -> show(context, uploads.find(id));
            case "PATCH" -> append(context, id);
            case "DELETE" -> {
                String token = AuthFilter.caller(context).token();
                if (uploads.peek(id)
                        .filter(upload ->
                                !Objects.equals(token, upload.options().token()))
                        .isPresent()) {
                    AuditFilter.recordAction(context, "cancel-upload");
                }
                uploads.terminate(
                        id,
                        new TusHeaders(UploadHeaders.of(context)).number(Headers.EXPECTED_OFFSET),
                        token,
                        AuthFilter.actor(context));
                context.status(HttpStatus.NO_CONTENT);
            }
            default -> {
                context.header("Allow", "HEAD, PATCH, DELETE, OPTIONS");
                throw new ProblemException(
                        ErrorCode.METHOD_NOT_ALLOWED, "This URL takes HEAD, PATCH, DELETE, OPTIONS.");
            }
        }
    }

    private void append(Context context, UUID id) throws InterruptedException {
        TusHeaders tus = new TusHeaders(UploadHeaders.of(context));
        if (!hasBytes(context)) {
            throw wrongContentType();
        }
        Long offset = tus.number("Upload-Offset");
        if (offset == null) {
            throw Requests.badRequest("A PATCH needs Upload-Offset. Send a HEAD request to get the current offset.");
        }
        try (ConcurrencyLimit.Slot unused = limiter.acquire()) {
            setProgressHeaders(context.status(HttpStatus.NO_CONTENT), uploads.append(id, chunk(context, tus, offset)));
        } catch (ProblemException e) {
            uploads.peek(id).ifPresent(upload -> setExpiryHeader(context, upload));
            throw e;
        }
    }

    private static UploadChunk chunk(Context context, TusHeaders tus, long offset) {
        tus.headers().requirePlainBody();
        Map<DigestHeader, ErrorCode> checksums = hasBytes(context) ? tus.checksums() : Map.of();
        InputStream body = RequestBodyStream.of(context);
        for (Map.Entry<DigestHeader, ErrorCode> checksum : checksums.entrySet()) {
            body = checksum.getKey().verifying(body, checksum.getValue());
        }
        EndPoint connection = Requests.connection(context);
        return new UploadChunk(
                offset,
                tus.number("Upload-Length"),
                context.req().getContentLengthLong(),
                body,
                !checksums.isEmpty(),
                connection::close);
    }

    private static void show(Context context, UploadState upload) {

        Long length = upload.options().length();
        setProgressHeaders(context, upload)
                .header(
                        length == null ? "Upload-Defer-Length" : "Upload-Length",
                        length == null ? "1" : length.toString());
        Optional.ofNullable(upload.options().tus())
                .map(UploadOptions.Tus::metadata)
                .ifPresent(metadata -> context.header("Upload-Metadata", metadata));
    }

    private static void setExpiryHeader(Context context, UploadState upload) {
        if (upload.expiresAt() != null) {
            context.res().setDateHeader("Upload-Expires", upload.expiresAt().toEpochMilli());
        }
    }

    private static Context setProgressHeaders(Context context, UploadState upload) {
        setExpiryHeader(context, upload);
        Optional.ofNullable(upload.options().tus())
                .map(UploadOptions.Tus::concat)
                .ifPresent(concat -> context.header("Upload-Concat", concat));
        return context.header("Upload-Offset", Long.toString(upload.received().size()))
                .header(Headers.CRC32C, upload.received().crc32c());
    }

    private static boolean hasBytes(Context context) {
        return requireNonNullElse(context.header("Content-Type"), "")
                .toLowerCase(Locale.ROOT)
                .startsWith(CHUNK_CONTENT_TYPE);
    }

    private static void requireNoBody(Context context) {
        if (context.req().getContentLengthLong() > 0
                || RequestBodyStream.of(context).read() >= 0) {
            throw hasBytes(context) ? Requests.badRequest("A final upload must have no body.") : wrongContentType();
        }
    }

    private static ProblemException wrongContentType() {
        return new ProblemException(
                ErrorCode.UNSUPPORTED_ENCODING,
                "The bytes of a tus upload need Content-Type: " + CHUNK_CONTENT_TYPE + ".");
    }
}
