package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request and its complete response. A socket write can block forever and ignores interrupts, so the call runs
 * on its own thread while the caller monitors its progress.
 */
final class HttpCall implements Callable<HttpCall.CallResponse> {
    private static final int BUFFER_SIZE = 256 * 1024;
    private static final int MAX_RESPONSE_BYTES = 64 << 20;

    private final HttpURLConnection connection;
    private final @Nullable CallBody body;
    private volatile boolean isAborted;
    private volatile long lastProgressNanos = System.nanoTime();

    /** A request with a body is a {@code POST}. The body is streamed, so the JDK never retries it automatically. */
    HttpCall(HttpURLConnection connection, @Nullable CallBody body) {
        this.connection = connection;
        this.body = body;
    }

    /** A request body. A failure to read its stream is a {@link NonRetryableException}. */
    record CallBody(InputStream bytes, long size, LongConsumer progress) {
        static final CallBody NONE = of(new byte[0]);

        static CallBody of(byte[] bytes) {
            return new CallBody(new ByteArrayInputStream(bytes), bytes.length, sent -> {});
        }
    }

    record CallResponse(int status, Map<String, String> headers, String text) {
        Optional<String> header(String name) {
            return Optional.ofNullable(headers.get(name));
        }
    }

    @Override
    public CallResponse call() throws IOException {
        if (body != null) {
            send(body);
        }
        int status = connection.getResponseCode();
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int i = 1; connection.getHeaderFieldKey(i) != null; i++) {
            headers.put(connection.getHeaderFieldKey(i), connection.getHeaderField(i));
        }
        try (InputStream response = status / 100 == 2
                ? connection.getInputStream()
                : requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream())) {
            byte[] text = response.readNBytes(MAX_RESPONSE_BYTES);
            if (status / 100 == 2 && text.length < Math.min(connection.getContentLengthLong(), MAX_RESPONSE_BYTES)) {
                throw new IOException("the response was truncated");
            }
            return new CallResponse(status, headers, new String(text, UTF_8));
        }
    }

    Duration idleFor() {
        return Duration.ofNanos(System.nanoTime() - lastProgressNanos);
    }

    /**
     * Aborts the call. Disconnecting can block, so it runs on another thread. It has no effect on a connection that is
     * still being opened, so a flag is set as well.
     */
    void abort(Executor executor) {
        isAborted = true;
        executor.execute(connection::disconnect);
    }

    private void send(CallBody requestBody) throws IOException {
        connection.setDoOutput(true);
        connection.setFixedLengthStreamingMode(requestBody.size());
        connection.connect();
        if (isAborted) {
            connection.disconnect();
            throw new InterruptedIOException("The request was aborted");
        }
        OutputStream out = connection.getOutputStream();
        byte[] buffer = new byte[(int) Math.min(BUFFER_SIZE, requestBody.size())];
        for (long sent = 0; sent < requestBody.size(); ) {
            int count = requestBody.bytes().read(buffer);
            out.write(buffer, 0, count);
            sent += count;
            requestBody.progress().accept(sent);
            lastProgressNanos = System.nanoTime();
        }
        out.close();
    }
}
