package dev.cloakroom.client;

import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.PercentEncoding;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A payload to send, and what to say about it. Each method changes this parcel and returns it. */
public final class Parcel {
    private static final Pattern NOT_FOR_A_HEADER = Pattern.compile("[^ -~]+|^[ \"]| $");

    final Opener content;
    final long size;
    final Map<String, String> headers = new LinkedHashMap<>();

    @Nullable
    String name;

    @Nullable
    String key;

    String contentType = "application/octet-stream";
    LongConsumer progress = bytes -> {};
    Consumer<Exception> setbacks = setback -> {};

    private Parcel(Opener content, long size, @Nullable String name) {
        this.content = content;
        this.size = size;
        this.name = name;
    }

    /** A file, under its own name. The upload fails if the file changes meanwhile. */
    public static Parcel of(Path file) throws IOException {
        BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
        if (found.isDirectory()) {
            throw new FileSystemException(file.toString(), null, "Is a folder");
        }
        // A pipe has no length, and a file such as those under /proc claims to be empty.
        long size = found.isRegularFile() && found.size() > 0 ? found.size() : -1;
        return new Parcel(
                () -> size < 0 ? new StreamContent(Files.newInputStream(file)) : new FileContent(file, found),
                size,
                String.valueOf(file.getFileName()));
    }

    /** A stream of any length, which is read once and closed. If reading it fails, nothing is kept. */
    public static Parcel of(InputStream stream) {
        return new Parcel(() -> new StreamContent(stream), -1, null);
    }

    /** The message's name. Without one, a stream is named by its id. */
    public Parcel name(String name) {
        this.name = name;
        return this;
    }

    public Parcel sender(String sender) {
        headers.put(Headers.SENDER, PercentEncoding.encode(sender));
        return this;
    }

    public Parcel contentType(String contentType) {
        this.contentType = contentType;
        return this;
    }

    /**
     * Your own id for the upload. Sending under it again, from any process, goes on with an upload that was interrupted,
     * and returns the first message of one that was finished.
     */
    public Parcel key(String key) {
        this.key = NOT_FOR_A_HEADER.matcher(key).replaceAll(text -> PercentEncoding.encode(text.group()));
        return this;
    }

    /** A property to route by. The key is lower-cased, and all but its ASCII letters and digits become {@code _}. */
    public Parcel property(String key, String value) {
        headers.put(
                Headers.PROPERTY_PREFIX + key.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_"),
                PercentEncoding.encode(value));
        return this;
    }

    /** A W3C trace context, which goes on to the message's placeholders and HTTP requests. A malformed one is dropped. */
    public Parcel traceparent(String traceparent) {
        headers.put(Headers.TRACEPARENT, PercentEncoding.encode(traceparent));
        return this;
    }

    /** Is told of each failure after which the upload is tried again. */
    public Parcel onSetback(Consumer<Exception> listener) {
        setbacks = listener;
        return this;
    }

    /** Is told, often and on any thread, how many bytes have been sent so far. A setback can make that fewer. */
    public Parcel onProgress(LongConsumer listener) {
        progress = listener;
        return this;
    }

    /** The payload's length, if it is known before it has been read. */
    public OptionalLong size() {
        return size < 0 ? OptionalLong.empty() : OptionalLong.of(size);
    }

    interface Opener {
        Content open() throws IOException;
    }
}
