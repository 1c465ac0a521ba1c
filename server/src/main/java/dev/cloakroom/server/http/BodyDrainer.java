package dev.cloakroom.server.http;

import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/**
 * Reads and discards a large body for a moment after its request was rejected. Closing at once would reset the
 * connection, and a sender that is still writing would see a broken pipe instead of the error response.
 */
final class BodyDrainer {
    static final int MAX_CONCURRENT = 16;

    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(1);
    private static final int BUFFER_SIZE = 64 * 1024;

    private final Semaphore free = new Semaphore(MAX_CONCURRENT);

    /** Sends the response body. The status and the content type must already be set. */
    void respond(Context context, byte[] answer) {
        boolean isLarge =
                context.req().getContentLengthLong() > BUFFER_SIZE || context.header("Transfer-Encoding") != null;
        if (!isLarge || !free.tryAcquire()) {
            context.result(answer);
            return;
        }
        try {
            context.header("Connection", "close").res().setContentLength(answer.length);
            context.res().getOutputStream().write(answer);
            context.res().flushBuffer();
            Requests.connection(context).setIdleTimeout(DRAIN_TIMEOUT.toMillis());
            discard(context.req().getInputStream());
        } catch (IOException e) {
            // The sender has read the response, or has disconnected.
        } finally {
            free.release();
        }
    }

    private static void discard(InputStream body) throws IOException {
        long deadline = System.nanoTime() + DRAIN_TIMEOUT.toNanos();
        byte[] block = new byte[BUFFER_SIZE];
        for (int count = 0; count >= 0 && deadline - System.nanoTime() > 0; ) {
            count = body.read(block);
        }
    }
}
