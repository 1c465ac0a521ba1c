package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.IncomingFile;
import dev.cloakroom.routes.receive.ResumableUploadService;
import dev.cloakroom.routes.receive.UploadBatch;
import dev.cloakroom.routes.receive.UploadResult;
import dev.cloakroom.routes.receive.UploadService;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Accepts uploads to inboxes. All checks that need only the headers run before the body is requested. */
public final class UploadApi implements Api {
    private final Supplier<Map<String, Inbox>> inboxes;
    private final UploadService receiver;
    private final TusApi tus;
    private final Catalog catalog;
    private final UploadLimiter limiter;

    public UploadApi(
            Supplier<Map<String, Inbox>> inboxes,
            UploadService receiver,
            ResumableUploadService resumables,
            Catalog catalog,
            UploadLimiter limiter,
            @Nullable URI publicUrl) {
        this.inboxes = inboxes;
        this.receiver = receiver;
        this.catalog = catalog;
        this.limiter = limiter;
        this.tus = new TusApi(resumables, limiter, publicUrl);
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.put(UploadHeaders.INBOXES + "*", this::upload, RequiredPermission.SEND);
        routes.post(UploadHeaders.INBOXES + "*", this::upload, RequiredPermission.SEND);
        routes.options(UploadHeaders.INBOXES + "*", this::describe, RequiredPermission.SEND);
        tus.addTo(routes);
    }

    private void upload(Context context) throws IOException, InterruptedException {
        UploadHeaders headers = UploadHeaders.of(context);
        if ("OPTIONS".equals(TusApi.method(context))) {
            describe(context);
        } else if (TusApi.isTusRequest(context)) {
            TusApi.requireVersion(context);
            tus.create(context, inbox(context, headers));
        } else {
            Inbox inbox = inbox(context, headers);
            headers.requirePlainBody();
            headers.requireWholeFile();
            try (ConcurrencyLimit.Slot unused = limiter.acquire()) {
                receive(context, inbox, headers);
            }
        }
    }

    private void receive(Context context, Inbox inbox, UploadHeaders headers) throws IOException {
        UploadMetadata metadata = headers.uploadMetadata(inbox);
        boolean isForm = headers.nameInUrl().isEmpty()
                && metadata.contentType().toLowerCase(Locale.ROOT).startsWith("multipart/form-data");
        long length = context.req().getContentLengthLong();
        InputStream body = RequestBodyStream.of(context);
        String sha256 = null;
        for (String header : List.of("Repr-Digest", "Content-Digest")) {
            DigestHeader digest =
                    DigestHeader.fromRequest(context.req(), header).orElse(null);
            if (digest != null && digest.algorithm().equals(DigestHeader.SHA_256) && sha256 == null && !isForm) {
                // Compare with the SHA-256 that is computed for the payload anyway, instead of computing it twice.
                sha256 = digest.value();
            } else if (digest != null && !digest.value().equals(sha256)) {
                body = digest.verifying(body, ErrorCode.DIGEST_MISMATCH);
            }
        }
        UploadOptions options = new UploadOptions(
                headers.caller().token(),
                headers.key(),
                headers.transaction(),
                isForm || length < 0 ? null : length,
                sha256,
                null);
        if (!isForm) {
            respond(context, receiver.receive(inbox, options, UploadBatch.of(new IncomingFile(metadata, body))), false);
            return;
        }
        MultipartUpload form = new MultipartUpload(body, metadata, inbox);
        try {
            respond(context, receiver.receive(inbox, options, form), true);
        } catch (ProblemException e) {
            throw form.withFileName(e);
        }
    }

    private void respond(Context context, UploadResult result, boolean asList) {
        if (result instanceof UploadResult.AwaitingCommit joined) {
            List<Map<String, UUID>> items =
                    joined.ids().stream().map(id -> Map.of("id", id)).toList();
            Requests.respond(
                    context.status(HttpStatus.ACCEPTED),
                    asList || items.size() > 1 ? Map.of("items", items) : items.get(0));
            return;
        }
        List<Message> messages = result instanceof UploadResult.Committed committed
                ? committed.messages()
                : ((UploadResult.Repeated) result)
                        .ids().stream()
                                .map(id ->
                                        MessageApi.asSeenBy(AuthFilter.caller(context), MessageApi.find(catalog, id)))
                                .toList();
        context.status(result instanceof UploadResult.Committed ? HttpStatus.CREATED : HttpStatus.OK)
                .header("Location", "/v1/messages/" + messages.get(0).id());
        Requests.respond(context, asList || messages.size() > 1 ? Map.of("items", messages) : messages.get(0));
    }

    /** Answers OPTIONS, so that a client can find out that it would be rejected before it sends gigabytes. */
    private void describe(Context context) {
        Inbox inbox = inbox(context, UploadHeaders.of(context));
        TusApi.describe(context)
                .header("Allow", "PUT, POST, OPTIONS")
                .header("Tus-Max-Size", Long.toString(inbox.maxSize()));
    }

    private Inbox inbox(Context context, UploadHeaders headers) {
        AuthFilter.access(context).require(caller -> caller.require(Caller.SEND + headers.inboxName()));
        Inbox inbox = inboxes.get().get(headers.inboxName());
        if (inbox == null) {
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "There is no inbox named " + Json.write(headers.inboxName()) + ". The inboxes are: "
                            + String.join(", ", inboxes.get().keySet()) + ".");
        }
        return inbox;
    }
}
