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
 * One request and its whole answer. A write can block for ever and ignores interrupts, so this runs on a thread of its own
 * while its caller watches it move.
 */
final class Exchange implements Callable<Exchange.Answer> {
    private static final int BLOCK = 256 * 1024;
    private static final int LONGEST_ANSWER = 64 << 20;

    private final HttpURLConnection connection;
    private final @Nullable Body body;
    private volatile boolean isAbandoned;
    private volatile long movedAt = System.nanoTime();

    /** With a body it is a {@code POST}, which the JDK never repeats by itself once it is streamed. */
    Exchange(HttpURLConnection connection, @Nullable Body body) {
        this.connection = connection;
        this.body = body;
    }

    /** What to send. The stream's own failures are {@link Hopeless}. */
    record Body(InputStream bytes, long size, LongConsumer progress) {
        static final Body NONE = of(new byte[0]);

        static Body of(byte[] bytes) {
            return new Body(new ByteArrayInputStream(bytes), bytes.length, sent -> {});
        }
    }

    record Answer(int status, Map<String, String> headers, String text) {
        Optional<String> header(String name) {
            return Optional.ofNullable(headers.get(name));
        }
    }

    @Override
    public Answer call() throws IOException {
        if (body != null) {
            send(body);
        }
        int status = connection.getResponseCode();
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int i = 1; connection.getHeaderFieldKey(i) != null; i++) {
            headers.put(connection.getHeaderFieldKey(i), connection.getHeaderField(i));
        }
        try (InputStream answer = status / 100 == 2
                ? connection.getInputStream()
                : requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream())) {
            byte[] text = answer.readNBytes(LONGEST_ANSWER);
            if (status / 100 == 2 && text.length < Math.min(connection.getContentLengthLong(), LONGEST_ANSWER)) {
                throw new IOException("its answer was cut short");
            }
            return new Answer(status, headers, new String(text, UTF_8));
        }
    }

    Duration idleFor() {
        return Duration.ofNanos(System.nanoTime() - movedAt);
    }

    /** Makes it fail. Ending the connection can block, and does nothing to one that is still being made. */
    void cutOff(Executor threads) {
        isAbandoned = true;
        threads.execute(connection::disconnect);
    }

    private void send(Body from) throws IOException {
        connection.setDoOutput(true);
        connection.setFixedLengthStreamingMode(from.size());
        connection.connect();
        if (isAbandoned) {
            connection.disconnect();
            throw new InterruptedIOException("Its caller has given up");
        }
        OutputStream out = connection.getOutputStream();
        byte[] block = new byte[(int) Math.min(BLOCK, from.size())];
        for (long sent = 0; sent < from.size(); ) {
            int count = from.bytes().read(block);
            out.write(block, 0, count);
            sent += count;
            from.progress().accept(sent);
            movedAt = System.nanoTime();
        }
        out.close();
    }
}
