package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.client.Exchange.Answer;
import dev.cloakroom.client.Exchange.Body;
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
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One upload, which makes one message however many requests it takes. A small payload goes in one. Any other goes by
 * tus, and is finished only after the node's CRC32C of the rest has proved right.
 */
final class Uploader {
    private static final int SMALL = 1 << 20;

    /** A refusal that comes in the middle of a larger body can be lost with the connection. */
    private static final int HEARD = 16 * 1024;

    private final Transport transport;
    private final Parcel parcel;
    private final String path;
    private final Map<String, String> headers = new LinkedHashMap<>();
    private final Backoff backoff;

    private boolean triedInOne;
    private boolean mayBeAccepted;
    private @Nullable UUID id;
    private long furthest = -1;

    /** What the node says of an upload. It has no expiry once it is finished. */
    private record Standing(long offset, String crc32c, boolean isFinished) {}

    /** The answer to an upload in one request, which is a whole message unless it waits for a transaction. */
    record Accepted(UUID id, @Nullable Message message) {}

    Uploader(Transport transport, String inbox, Parcel parcel, @Nullable UUID transaction) {
        this.transport = transport;
        this.parcel = parcel;
        this.path = "/v1/inboxes/" + PercentEncoding.encode(inbox) + "/"
                + (parcel.name == null ? "" : PercentEncoding.encode(Names.accept(parcel.name)));
        this.backoff = transport.backoff(parcel.setbacks);
        headers.putAll(parcel.headers);
        headers.put(
                "Idempotency-Key",
                requireNonNullElse(parcel.key, UUID.randomUUID().toString()));
        Optional.ofNullable(transaction).ifPresent(joined -> headers.put(Headers.TRANSACTION, joined.toString()));
    }

    Accepted upload() throws IOException {
        try (Content content = parcel.content.open()) {
            return backoff.persist(() -> attempt(content));
        } catch (Hopeless | RuntimeException e) {
            if (parcel.key == null || !(e instanceof ProblemException refusal && Backoff.passes(refusal))) {
                giveUp();
            }
            throw e;
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException e) {
            throw mayBeAccepted
                    ? new IOException(
                            e.getMessage()
                                    + " The node may have accepted the upload. A repeat under the same key is safe.",
                            e)
                    : e;
        }
    }

    private Accepted attempt(Content content) throws IOException {
        Optional<byte[]> whole = triedInOne ? Optional.empty() : content.whole(SMALL);
        triedInOne = true;
        // At the inbox's own URL a form would be taken apart.
        if (whole.isPresent()
                && (parcel.name != null
                        || !parcel.contentType.toLowerCase(Locale.ROOT).startsWith("multipart/"))) {
            return sendInOne(whole.get());
        }
        Standing standing = create();
        if (standing.offset() > 0) {
            // Another sender's bytes can have the same CRC32C, as files that hold their own CRC32C do.
            content.startSha256();
        }
        // It has just got nowhere, so the node may be refusing it.
        long most = standing.offset() == furthest ? HEARD : Long.MAX_VALUE;
        if (standing.offset() > furthest && furthest >= 0) {
            backoff.progressed();
        }
        while (true) {
            furthest = standing.offset();
            requireSameBytes(content, standing);
            parcel.progress.accept(standing.offset());
            Content.Stretch stretch = standing.isFinished() ? null : content.from(standing.offset());
            Optional<String> sha256 = stretch == null || stretch.isLast()
                    ? content.finishSha256(standing.offset() + (stretch == null ? 0 : stretch.size()))
                    : Optional.empty();
            if (sha256.isPresent()) {
                standing = declare(sha256.get(), standing);
                continue;
            }
            if (stretch == null) {
                return new Accepted(requireNonNull(id), null);
            }
            standing = append(stretch, standing.offset(), most);
            if (most != HEARD) {
                backoff.progressed();
            }
            most = Long.MAX_VALUE;
        }
    }

    private Accepted sendInOne(byte[] bytes) throws IOException {
        CRC32C crc32c = new CRC32C();
        crc32c.update(bytes);
        Map<String, String> request = new LinkedHashMap<>(headers);
        request.put("Content-Type", parcel.contentType);
        request.put("Content-Digest", Headers.digest(null, HexFormat.of().toHexDigits((int) crc32c.getValue())));
        mayBeAccepted = true;
        Answer answer =
                transport.post(path, request, new Body(new ByteArrayInputStream(bytes), bytes.length, parcel.progress));
        if (answer.status() == HttpURLConnection.HTTP_ACCEPTED) {
            return transport.read(answer, Accepted.class);
        }
        Message message = transport.read(answer, Message.class);
        return new Accepted(message.id(), message);
    }

    /** With its key, this also finds the upload again, and ends a request of it that has stalled. */
    private Standing create() throws IOException {
        Map<String, String> request = tus("POST");
        request.putAll(headers);
        request.put(Headers.RESUME, "true");
        request.put(
                "Upload-Metadata",
                "filetype " + Base64.getEncoder().encodeToString(parcel.contentType.getBytes(UTF_8)));
        parcel.size()
                .ifPresentOrElse(
                        size -> request.put("Upload-Length", Long.toString(size)),
                        () -> request.put("Upload-Defer-Length", "1"));
        Answer answer = transport.post(path, request, Body.NONE);
        Standing standing = standing(answer);
        id = UUID.fromString(answer.header("Location").orElseThrow().replaceFirst(".*/", ""));
        return standing;
    }

    /** Has the node check the payload's SHA-256: at once if the upload is finished, and otherwise before its commit. */
    private Standing declare(String sha256, Standing standing) throws IOException {
        headers.put("Repr-Digest", Headers.digest(sha256, standing.crc32c()));
        // A refusal shows that the upload is another sender's, so it must not be given up.
        id = null;
        return create();
    }

    private Standing append(Content.Stretch stretch, long offset, long most) throws IOException {
        Map<String, String> request = tus("PATCH");
        request.put("Content-Type", "application/offset+octet-stream");
        request.put("Upload-Offset", Long.toString(offset));
        mayBeAccepted = stretch.isLast();
        if (stretch.isLast()) {
            request.put("Upload-Length", Long.toString(offset + stretch.size()));
        }
        InputStream bytes = stretch.size() > most
                ? new ByteArrayInputStream(stretch.bytes().readNBytes((int) most))
                : stretch.bytes();
        try {
            return standing(transport.post(
                    "/v1/uploads/" + id,
                    request,
                    new Body(bytes, Math.min(stretch.size(), most), sent -> parcel.progress.accept(offset + sent))));
        } catch (ProblemException e) {
            if (e.is(ErrorCode.NOT_FOUND)) {
                // It has expired, and the next attempt starts it anew.
                throw new IOException(e.getMessage(), e);
            }
            throw e;
        }
    }

    private void requireSameBytes(Content content, Standing standing) throws IOException {
        if (content.agrees(standing.offset(), standing.crc32c())
                && (!standing.isFinished() || content.endsAt(standing.offset()))) {
            return;
        }
        if (standing.isFinished()) {
            UUID first = requireNonNull(id);
            id = null;
            throw new ProblemException(
                    ErrorCode.KEY_REUSED,
                    "The key belongs to upload " + first + ", which had other content. Use a new key.");
        }
        throw new Hopeless(
                "The " + standing.offset()
                        + " bytes that the node had of this upload are not the payload's, and are given up. Send it again.",
                null);
    }

    /** What the node holds of it would otherwise wait for its expiry. */
    private void giveUp() {
        try {
            if (id != null) {
                transport.post("/v1/uploads/" + id, tus("DELETE"), Body.NONE);
            }
        } catch (IOException | ProblemException e) {
            // It is gone already, or will expire.
        }
    }

    private Standing standing(Answer answer) throws Hopeless {
        return new Standing(
                answer.header("Upload-Offset")
                        .map(Long::parseLong)
                        .orElseThrow(() -> transport.stranger("no Upload-Offset")),
                answer.header(Headers.CRC32C).orElseThrow(() -> transport.stranger("no " + Headers.CRC32C)),
                answer.header("Upload-Expires").isEmpty());
    }

    private static Map<String, String> tus(String method) {
        return new LinkedHashMap<>(Map.of("Tus-Resumable", "1.0.0", "X-HTTP-Method-Override", method));
    }
}
