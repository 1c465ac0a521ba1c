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
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A payload to upload, with its metadata. A parcel is mutable: each setter changes it and returns it.
 *
 * <p>Create one with {@link #of(Path)} or {@link #of(InputStream)}, and pass it to {@link Cloakroom#send}.
 */
public final class Parcel {
    private static final Pattern UNSAFE_IN_HEADER = Pattern.compile("[^ -~]+|^[ \"]| $");

    final ContentOpener content;
    final long size;
    final Map<String, String> headers = new LinkedHashMap<>();

    @Nullable
    String name;

    @Nullable
    String key;

    String contentType = "application/octet-stream";
    LongConsumer progress = bytes -> {};
    Consumer<Exception> retryListener = failure -> {};

    private Parcel(ContentOpener content, long size, @Nullable String name) {
        this.content = content;
        this.size = size;
        this.name = name;
    }

    /**
     * Creates a parcel for a file, named after that file. The upload fails if the file changes before it is sent in
     * full.
     */
    public static Parcel of(Path file) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        if (attributes.isDirectory()) {
            throw new FileSystemException(file.toString(), null, "Is a folder");
        }
        // A pipe has no length, and files such as those under /proc report a size of zero. Read both as streams.
        long size = attributes.isRegularFile() && attributes.size() > 0 ? attributes.size() : -1;
        return new Parcel(
                () -> size < 0 ? new StreamContent(Files.newInputStream(file)) : new FileContent(file, attributes),
                size,
                String.valueOf(file.getFileName()));
    }

    /**
     * Creates a parcel for a stream of any length. The upload reads the stream once, and closes it. If reading fails,
     * the upload is discarded.
     */
    public static Parcel of(InputStream stream) {
        return new Parcel(() -> new StreamContent(stream), -1, null);
    }

    /** Sets the message's name. The default is the file's name, or the message's id for a stream. */
    public Parcel name(String name) {
        this.name = name;
        return this;
    }

    /** Sets the name of the sender. */
    public Parcel sender(String sender) {
        headers.put(Headers.SENDER, PercentEncoding.encode(sender));
        return this;
    }

    /** Sets the content type. The default is {@code application/octet-stream}. */
    public Parcel contentType(String contentType) {
        this.contentType = contentType;
        return this;
    }

    /**
     * Sets the idempotency key: your own id for this upload. It makes sending again safe, even from another process. If
     * the earlier upload with this key was interrupted, it is resumed. If it was finished, its message is returned and
     * no duplicate is created.
     */
    public Parcel key(String key) {
        this.key = UNSAFE_IN_HEADER.matcher(key).replaceAll(text -> PercentEncoding.encode(text.group()));
        return this;
    }

    /**
     * Adds a property that filters can use for routing. The key is converted to lower case, and every character other
     * than an ASCII letter or digit is replaced with {@code _}.
     */
    public Parcel property(String key, String value) {
        headers.put(Headers.PROPERTY_PREFIX + normalizeKey(key), PercentEncoding.encode(value));
        return this;
    }

    /**
     * Sets a W3C trace context, which the node passes on in the message's placeholders and HTTP requests. The node
     * ignores a malformed value.
     */
    public Parcel traceparent(String traceparent) {
        headers.put(Headers.TRACEPARENT, PercentEncoding.encode(traceparent));
        return this;
    }

    /** Sets the {@code tracestate} that belongs to the {@link #traceparent}. The node ignores a malformed value. */
    public Parcel tracestate(String tracestate) {
        headers.put(Headers.TRACESTATE, tracestate.matches("[ -~\t]*") ? tracestate : "");
        return this;
    }

    /** Names the message that this one was made from, so that an operator can follow the link in both directions. */
    public Parcel parent(UUID message) {
        headers.put(Headers.PARENT, message.toString());
        return this;
    }

    /** Sets a listener that is called with the cause of the failure before each retry of the upload. */
    public Parcel onSetback(Consumer<Exception> listener) {
        retryListener = listener;
        return this;
    }

    /**
     * Sets a listener that receives the number of bytes sent so far. It is called frequently, and on any thread. The
     * number can decrease after a retry.
     */
    public Parcel onProgress(LongConsumer listener) {
        progress = listener;
        return this;
    }

    /** Returns the payload's size in bytes, or empty if it is unknown until the payload has been read. */
    public OptionalLong size() {
        return size < 0 ? OptionalLong.empty() : OptionalLong.of(size);
    }

    static String normalizeKey(String key) {
        return key.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    }

    interface ContentOpener {
        ResumableContent open() throws IOException;
    }
}
