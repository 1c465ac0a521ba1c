package dev.cloakroom.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.input.ProxyInputStream;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.MimeTypes;
import org.eclipse.jetty.io.Content;

/**
 * One request and the start of its response. Only sending the payload counts as progress, so nothing that the receiver
 * sends can keep the exchange open.
 */
final class HttpExchange {
    private static final int MAX_BODY_BYTES = 2048;
    private static final Duration BODY_TIMEOUT = Duration.ofSeconds(1);

    private final long size;
    private final Duration idleTimeout;
    private final AtomicLong bytesRead = new AtomicLong();
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private final CompletableFuture<Head> head = new CompletableFuture<>();
    private final CompletableFuture<Boolean> requestSent = new CompletableFuture<>();
    private final CompletableFuture<Boolean> bodyRead = new CompletableFuture<>();
    private volatile long lastProgress = System.nanoTime();
    private volatile boolean connected;

    /** A final response. {@code text} is the start of its body. */
    record FinalResponse(int status, HttpFields headers, String text) {
        boolean isSuccess() {
            return status / 100 == 2;
        }
    }

    private record Head(int status, HttpFields headers, boolean isEarly) {}

    HttpExchange(long size, Duration idleTimeout) {
        this.size = size;
        this.idleTimeout = idleTimeout;
    }

    /** Wraps the payload so that reading it counts as progress. Use the result as the request's body. */
    InputStream track(InputStream payload) {
        return new ProxyInputStream(payload) {
            @Override
            protected void afterRead(int count) {
                bytesRead.addAndGet(Math.max(0, count));
                lastProgress = System.nanoTime();
            }
        };
    }

    boolean wasConnected() {
        return connected;
    }

    /**
     * Sends the request. A success is returned only if it came after the payload, and the whole request was sent.
     *
     * @throws ExecutionException with the cause, if there is no such response
     */
    FinalResponse send(Request request) throws ExecutionException, InterruptedException {
        try {
            request.onRequestCommit(unused -> connected = true)
                    .onRequestSuccess(unused -> requestSent.complete(true))
                    .onRequestFailure((unused, failure) -> requestSent.completeExceptionally(failure))
                    .onResponseHeaders(this::onHeaders)
                    .onResponseContentAsync(this::onContent)
                    .send(result -> {
                        head.completeExceptionally(
                                result.isFailed()
                                        ? result.getFailure()
                                        : new IOException("no final status was received"));
                        bodyRead.complete(true);
                    });
            Head received = awaitWhileSending(head);
            if (received.status() / 100 == 2) {
                if (received.isEarly()) {
                    throw new ExecutionException(new IOException("it answered " + received.status()
                            + " before the payload had been sent, so it may not have stored it"));
                }
                awaitWhileSending(requestSent);
            }
            bodyRead.completeOnTimeout(false, BODY_TIMEOUT.toNanos(), NANOSECONDS)
                    .get();
            return new FinalResponse(received.status(), received.headers(), body.toString(charset(received.headers())));
        } finally {
            var unused = request.abort(new CancellationException("The rest is not needed"));
        }
    }

    private void onHeaders(Response response) {
        if (response.getStatus() >= 200) {
            head.complete(new Head(response.getStatus(), response.getHeaders().asImmutable(), bytesRead.get() < size));
        }
    }

    private void onContent(Response response, Content.Chunk chunk, Runnable demandMore) {
        ByteBuffer content = chunk.getByteBuffer();
        byte[] kept = new byte[Math.min(content.remaining(), MAX_BODY_BYTES - body.size())];
        content.get(kept);
        body.writeBytes(kept);
        if (body.size() < MAX_BODY_BYTES) {
            demandMore.run();
        } else {
            bodyRead.complete(false);
        }
    }

    private <T> T awaitWhileSending(CompletableFuture<T> step) throws ExecutionException, InterruptedException {
        while (true) {
            long progressBefore = lastProgress;
            try {
                return step.get(progressBefore - System.nanoTime() + idleTimeout.toNanos(), NANOSECONDS);
            } catch (TimeoutException e) {
                if (lastProgress == progressBefore) {
                    throw new ExecutionException(new TimeoutException("it did not answer in time"));
                }
            }
        }
    }

    private static Charset charset(HttpFields headers) {
        try {
            String name = MimeTypes.getCharsetFromContentType(String.valueOf(headers.get(HttpHeader.CONTENT_TYPE)));
            return name == null ? UTF_8 : Charset.forName(name);
        } catch (IllegalArgumentException e) {
            return UTF_8;
        }
    }
}
