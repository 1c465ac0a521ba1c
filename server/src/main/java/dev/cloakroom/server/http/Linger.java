package dev.cloakroom.server.http;

import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/**
 * Reads on for a moment after a large body has been refused. Closing at once would reset the connection, and a sender
 * that is still writing would see a broken pipe in place of the refusal.
 */
final class Linger {
    static final int MOST = 16;

    private static final Duration LONGEST = Duration.ofSeconds(1);
    private static final int BLOCK = 64 * 1024;

    private final Semaphore free = new Semaphore(MOST);

    /** Sends the answer, whose status and type have been set. */
    void answer(Context context, byte[] answer) {
        boolean isLarge = context.req().getContentLengthLong() > BLOCK || context.header("Transfer-Encoding") != null;
        if (!isLarge || !free.tryAcquire()) {
            context.result(answer);
            return;
        }
        try {
            context.header("Connection", "close").res().setContentLength(answer.length);
            context.res().getOutputStream().write(answer);
            context.res().flushBuffer();
            Requests.connection(context).setIdleTimeout(LONGEST.toMillis());
            discard(context.req().getInputStream());
        } catch (IOException e) {
            // The sender has heard, or has gone.
        } finally {
            free.release();
        }
    }

    private static void discard(InputStream body) throws IOException {
        long deadline = System.nanoTime() + LONGEST.toNanos();
        byte[] block = new byte[BLOCK];
        for (int count = 0; count >= 0 && deadline - System.nanoTime() > 0; ) {
            count = body.read(block);
        }
    }
}
