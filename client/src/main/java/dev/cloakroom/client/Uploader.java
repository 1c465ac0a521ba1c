package dev.cloakroom.client;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.protocol.ProblemException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One upload. */
final class Uploader {
    /** A refusal that comes in the middle of a large body is lost with the connection, so those ask first. */
    private static final long SMALL = 32 * 1024;

    private final Transport transport;
    private final String inbox;
    private final Parcel parcel;

    Uploader(Transport transport, String inbox, Parcel parcel) {
        this.transport = transport;
        this.inbox = inbox;
        this.parcel = parcel;
    }

    Message upload() throws IOException {
        String path = "/v1/inboxes/" + PercentEncoding.encode(inbox) + "/";
        HttpRequest.Builder request = transport.request(
                path + (parcel.name == null ? "" : PercentEncoding.encode(Names.accept(parcel.name))));
        parcel.headers.forEach(request::header);
        try (InputStream content = parcel.content.open()) {
            long maxSize = parcel.size >= 0 && parcel.size <= SMALL ? Long.MAX_VALUE : maxSize(path);
            Metered body = new Metered(content, maxSize);
            body.requireFits(parcel.size);
            BodyPublisher stream = BodyPublishers.ofInputStream(body::once);
            try {
                return transport.call(
                        request.PUT(parcel.size < 0 ? stream : BodyPublishers.fromPublisher(stream, parcel.size))
                                .build(),
                        Message.class);
            } catch (IOException e) {
                body.rethrowOwnFailure();
                throw e;
            }
        }
    }

    private long maxSize(String path) throws IOException {
        return transport
                .headers(transport
                        .request(path)
                        .timeout(Transport.PATIENCE)
                        .method("OPTIONS", BodyPublishers.noBody())
                        .build())
                .firstValueAsLong(Headers.MAX_SIZE)
                .orElse(Long.MAX_VALUE);
    }

    /** Fails unchecked, because some versions of the JDK's client take an {@link IOException} for the body's end. */
    private final class Metered extends FilterInputStream {
        private final long maxSize;
        private final AtomicBoolean opened = new AtomicBoolean();
        private long sent;
        private volatile @Nullable RuntimeException failure;

        Metered(InputStream content, long maxSize) {
            super(content);
            this.maxSize = maxSize;
        }

        /** A request that was repeated would send only the rest of the stream, as if that were all. */
        InputStream once() {
            if (opened.getAndSet(true)) {
                throw new UncheckedIOException(new IOException("The connection was lost during the upload"));
            }
            return this;
        }

        @Override
        public int read(byte[] into, int offset, int length) {
            try {
                int count = readChecked(into, offset, length);
                requireFits(sent);
                parcel.progress.accept(sent);
                return count;
            } catch (RuntimeException e) {
                failure = e;
                throw e;
            }
        }

        /** The last bytes of a file go only once it is known to end there. */
        private int readChecked(byte[] into, int offset, int length) {
            try {
                int count = in.read(into, offset, length);
                sent += Math.max(count, 0);
                if (parcel.size >= 0
                        && (count < 0
                                ? sent < parcel.size
                                : sent > parcel.size || (sent == parcel.size && in.read() >= 0))) {
                    throw new IOException("The file changed its length while it was being sent");
                }
                return count;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        void requireFits(long size) {
            if (size > maxSize) {
                throw new ProblemException(
                        ErrorCode.TOO_LARGE,
                        "Inbox " + inbox + " takes at most " + maxSize + " bytes. Send less, or raise its maxSize.");
            }
        }

        void rethrowOwnFailure() throws IOException {
            RuntimeException own = failure;
            if (own instanceof UncheckedIOException unreadable) {
                throw requireNonNull(unreadable.getCause());
            }
            if (own != null) {
                throw own;
            }
        }
    }
}
