package dev.cloakroom.routes.receive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
import dev.cloakroom.staging.Staging;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Reads tus partial uploads as one stream. None of them can expire until this is closed. */
final class TusConcatenation implements Closeable {
    private final Staging staging;
    private final List<UploadState> parts;
    private final List<Staging.Lease> leases = new ArrayList<>();
    private InputStream bytes = InputStream.nullInputStream();

    /** Throws {@link ProblemException} unless each part is a complete partial upload of the inbox. */
    TusConcatenation(Staging staging, Inbox inbox, UploadOptions options, List<UploadState> parts) {
        this.staging = staging;
        this.parts = parts;
        for (UploadState part : parts) {
            if (!Objects.equals(part.options().token(), options.token())) {
                throw UploadRegistry.unknown(part.id());
            }
            if (!part.options().isPartial() || !part.metadata().inbox().equals(inbox.name())) {
                throw new ProblemException(
                        ErrorCode.BAD_REQUEST,
                        "Upload " + part.id() + " is not a partial upload of inbox " + inbox.name() + ".");
            }
            if (!Objects.equals(part.options().length(), part.received().size())) {
                throw new ProblemException(
                        ErrorCode.BAD_REQUEST, "Upload " + part.id() + " is not complete yet. Finish it first.");
            }
        }
        inbox.requireFits(
                parts.stream().mapToLong(part -> part.received().size()).sum());
    }

    /**
     * Derives a key that detects a repeat when the sender gives none. A sender's key never has a line break, so the two
     * cannot collide.
     */
    static String keyOf(List<UUID> partials) {
        return "concat\n" + UUID.nameUUIDFromBytes(partials.toString().getBytes(UTF_8));
    }

    /** Returns whether an upload was made of exactly these partial uploads, in this order. */
    static boolean isMadeOf(UploadState upload, List<UUID> partials) {
        UploadOptions.Tus tus = upload.options().tus();
        String urls = tus == null ? "" : requireNonNullElse(tus.concat(), "");
        return Stream.of(urls.strip().split(" +"))
                .map(url -> url.substring(url.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT))
                .toList()
                .equals(partials.stream().map(UUID::toString).toList());
    }

    @SuppressWarnings("JdkObsolete") // An Enumeration lets SequenceInputStream open each part lazily.
    InputStream open() throws IOException {
        for (PayloadDao.Location draft :
                parts.stream().map(UploadState::draft).distinct().toList()) {
            leases.add(staging.resume(draft, null, 0).orElseThrow(() -> UploadLocks.busy(draft.id())));
        }
        Iterator<UploadState> remaining = parts.iterator();
        bytes = new SequenceInputStream(new Enumeration<>() {
            @Override
            public boolean hasMoreElements() {
                return remaining.hasNext();
            }

            @Override
            public InputStream nextElement() {
                UploadState part = remaining.next();
                return Uncheck.get(() -> staging.reader().openDraft(part.draft(), part.received()));
            }
        });
        return bytes;
    }

    @Override
    public void close() throws IOException {
        try {
            bytes.close();
        } finally {
            leases.forEach(Staging.Lease::close);
        }
    }
}
