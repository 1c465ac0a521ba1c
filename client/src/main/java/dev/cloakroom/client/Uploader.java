package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.client.HttpCall.CallBody;
import dev.cloakroom.client.HttpCall.CallResponse;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.protocol.ProblemException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Performs one upload, which creates one message however many requests it takes. A small payload is sent in a single
 * request. A larger payload is sent with the tus protocol, and is finished only after the node's CRC32C of the earlier
 * bytes matches the client's.
 */
final class Uploader {
    private static final int MAX_SINGLE_REQUEST_BYTES = 1 << 20;

    /**
     * The size of the request that probes for an error response. If the node rejects a larger body while it is being
     * sent, the response can be lost with the connection.
     */
    private static final int PROBE_BYTES = 16 * 1024;

    private final Transport transport;
    private final Parcel parcel;
    private final String path;
    private final Map<String, String> headers = new LinkedHashMap<>();
    private final Backoff backoff;

    private boolean triedSingleRequest;
    private boolean mayBeAccepted;
    private @Nullable UUID id;
    private long lastOffset = -1;

    /** The state of an upload as the node reports it. A response without an expiry time means that it is finished. */
    private record RemoteState(long offset, String crc32c, boolean isFinished) {}

    /** The result of an upload. The message is null if the upload used tus or waits for its transaction to commit. */
    record Accepted(UUID id, @Nullable Message message) {}

    /** The response has items only if the inbox's steps have made several messages. */
    record Several(List<Accepted> items) {}

    Uploader(Transport transport, String inbox, Parcel parcel, @Nullable UUID transaction) {
        this.transport = transport;
        this.parcel = parcel;
        this.path = "/v1/inboxes/" + PercentEncoding.encode(inbox) + "/"
                + (parcel.name == null ? "" : PercentEncoding.encode(Names.accept(parcel.name)));
        this.backoff = transport.backoff(parcel.retryListener);
        headers.putAll(parcel.headers);
        headers.put(
                "Idempotency-Key",
                requireNonNullElse(parcel.key, UUID.randomUUID().toString()));
        Optional.ofNullable(transaction)
                .ifPresent(transactionId -> headers.put(Headers.TRANSACTION, transactionId.toString()));
    }

    Accepted upload() throws IOException {
        try (ResumableContent content = parcel.content.open()) {
            return backoff.retry(() -> attempt(content));
        } catch (NonRetryableException | RuntimeException e) {
            if (parcel.key == null || !(e instanceof ProblemException error && Backoff.isRetryable(error))) {
                cancel();
            }
            throw e;
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException e) {
            throw mayBeAccepted
                    ? new IOException(
                            e.getMessage()
                                    + " The node may have accepted the upload. It is safe to retry with the same key.",
                            e)
                    : e;
        }
    }

    private Accepted attempt(ResumableContent content) throws IOException {
        Optional<byte[]> whole =
                triedSingleRequest ? Optional.empty() : content.readAllIfSmall(MAX_SINGLE_REQUEST_BYTES);
        triedSingleRequest = true;
        // Without a name, the request goes to the inbox's own URL, where the node would parse multipart content as
        // a form.
        if (whole.isPresent()
                && (parcel.name != null
                        || !parcel.contentType.toLowerCase(Locale.ROOT).startsWith("multipart/"))) {
            return sendInSingleRequest(whole.get());
        }
        RemoteState state = create();
        if (state.offset() > 0) {
            // The uploaded bytes may be another sender's and still have the same CRC32C, for example if each file
            // contains its own CRC32C. So compare a SHA-256 too.
            content.startSha256();
        }
        // If the last attempt made no progress, the node may be rejecting the upload. Send a small probe first.
        long maxBytes = state.offset() == lastOffset ? PROBE_BYTES : Long.MAX_VALUE;
        if (state.offset() > lastOffset && lastOffset >= 0) {
            backoff.reset();
        }
        while (true) {
            lastOffset = state.offset();
            requireSameBytes(content, state);
            parcel.progress.accept(state.offset());
            ResumableContent.ContentChunk chunk = state.isFinished() ? null : content.chunkAt(state.offset());
            Optional<String> sha256 = chunk == null || chunk.isLast()
                    ? content.finishSha256(state.offset() + (chunk == null ? 0 : chunk.size()))
                    : Optional.empty();
            if (sha256.isPresent()) {
                state = sendSha256(sha256.get(), state);
                continue;
            }
            if (chunk == null) {
                return new Accepted(requireNonNull(id), null);
            }
            state = append(chunk, state.offset(), maxBytes);
            if (maxBytes != PROBE_BYTES) {
                backoff.reset();
            }
            maxBytes = Long.MAX_VALUE;
        }
    }

    private Accepted sendInSingleRequest(byte[] bytes) throws IOException {
        CRC32C crc32c = new CRC32C();
        crc32c.update(bytes);
        Map<String, String> request = new LinkedHashMap<>(headers);
        request.put("Content-Type", parcel.contentType);
        request.put("Content-Digest", Headers.digest(null, HexFormat.of().toHexDigits((int) crc32c.getValue())));
        mayBeAccepted = true;
        CallResponse response = transport.post(
                path, request, new CallBody(new ByteArrayInputStream(bytes), bytes.length, parcel.progress));
        List<Accepted> several = transport.read(response, Several.class).items();
        if (!several.isEmpty()) {
            return several.get(0);
        }
        if (response.status() == HttpURLConnection.HTTP_ACCEPTED) {
            return transport.read(response, Accepted.class);
        }
        Message message = transport.read(response, Message.class);
        return new Accepted(message.id(), message);
    }

    /**
     * Creates the tus upload. If the key already has an upload, the node returns that one and aborts any stalled
     * request for it.
     */
    private RemoteState create() throws IOException {
        Map<String, String> request = tusHeaders("POST");
        request.putAll(headers);
        request.put(Headers.RESUME, "true");
        request.put(
                "Upload-Metadata",
                "filetype " + Base64.getEncoder().encodeToString(parcel.contentType.getBytes(UTF_8)));
        parcel.size()
                .ifPresentOrElse(
                        size -> request.put("Upload-Length", Long.toString(size)),
                        () -> request.put("Upload-Defer-Length", "1"));
        CallResponse response = transport.post(path, request, CallBody.NONE);
        RemoteState state = parseState(response);
        id = UUID.fromString(response.header("Location").orElseThrow().replaceFirst(".*/", ""));
        return state;
    }

    /**
     * Sends the payload's SHA-256. The node verifies it at once if the upload is finished, or else before the commit.
     */
    private RemoteState sendSha256(String sha256, RemoteState state) throws IOException {
        headers.put("Repr-Digest", Headers.digest(sha256, state.crc32c()));
        // If the node rejects the digest, the upload belongs to another sender. Clear the id so that it is
        // not cancelled.
        id = null;
        return create();
    }

    private RemoteState append(ResumableContent.ContentChunk chunk, long offset, long maxBytes) throws IOException {
        Map<String, String> request = tusHeaders("PATCH");
        request.put("Content-Type", "application/offset+octet-stream");
        request.put("Upload-Offset", Long.toString(offset));
        mayBeAccepted = chunk.isLast();
        if (chunk.isLast()) {
            request.put("Upload-Length", Long.toString(offset + chunk.size()));
        }
        InputStream bytes = chunk.size() > maxBytes
                ? new ByteArrayInputStream(chunk.bytes().readNBytes((int) maxBytes))
                : chunk.bytes();
        try {
            return parseState(transport.post(
                    "/v1/uploads/" + id,
                    request,
                    new CallBody(
                            bytes, Math.min(chunk.size(), maxBytes), sent -> parcel.progress.accept(offset + sent))));
        } catch (ProblemException e) {
            if (e.is(ErrorCode.NOT_FOUND)) {
                // The upload has expired. The next attempt starts it from the beginning.
                throw new IOException(e.getMessage(), e);
            }
            throw e;
        }
    }

    private void requireSameBytes(ResumableContent content, RemoteState state) throws IOException {
        if (content.matchesNodeChecksum(state.offset(), state.crc32c())
                && (!state.isFinished() || content.endsAt(state.offset()))) {
            return;
        }
        if (state.isFinished()) {
            UUID existingId = requireNonNull(id);
            id = null;
            throw new ProblemException(
                    ErrorCode.KEY_REUSED,
                    "The key belongs to upload " + existingId + ", which had other content. Use a new key.");
        }
        throw new NonRetryableException(
                "The " + state.offset()
                        + " bytes already uploaded do not match the payload, and are discarded. Send it again.",
                null);
    }

    /** Cancels the upload. Otherwise the node would keep its bytes until it expires. */
    private void cancel() {
        try {
            if (id != null) {
                transport.post("/v1/uploads/" + id, tusHeaders("DELETE"), CallBody.NONE);
            }
        } catch (IOException | ProblemException e) {
            // The upload is already deleted, or it will expire.
        }
    }

    private RemoteState parseState(CallResponse response) throws NonRetryableException {
        return new RemoteState(
                response.header("Upload-Offset")
                        .map(Long::parseLong)
                        .orElseThrow(() -> transport.unexpectedResponse("no Upload-Offset")),
                response.header(Headers.CRC32C).orElseThrow(() -> transport.unexpectedResponse("no " + Headers.CRC32C)),
                response.header("Upload-Expires").isEmpty());
    }

    private static Map<String, String> tusHeaders(String method) {
        return new LinkedHashMap<>(Map.of("Tus-Resumable", "1.0.0", "X-HTTP-Method-Override", method));
    }
}
