package dev.cloakroom.routes.outlet;

import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.Outlet;
import dev.cloakroom.routes.Refusal;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Facts;
import java.io.EOFException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.InputStreamRequestContent;
import org.eclipse.jetty.client.ProxyAuthenticationProtocolHandler;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.client.Result;
import org.eclipse.jetty.client.WWWAuthenticationProtocolHandler;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.io.ByteBufferPool;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** Delivers as the body of one request, at least once. Jetty's client times a stall out in either direction. */
public final class HttpOutlet implements Outlet {
    private static final int BLOCK = 64 * 1024;

    private final Settings settings;
    private final HttpClient client = new HttpClient();

    /** The request to make. Its URL and its headers may hold secrets. */
    public record Settings(UrlTemplate url, String method, Map<String, String> headers, Duration idleTimeout) {
        @Override
        public String toString() {
            return method + " " + url;
        }
    }

    public HttpOutlet(Settings settings) {
        this.settings = settings;
        QueuedThreadPool threads = new QueuedThreadPool(128, 2);
        threads.setName("outlet " + settings.url());
        threads.setDaemon(true);
        client.setExecutor(threads);
        // A redirect would send the payload, and the headers' secrets, to wherever the receiver says.
        client.setFollowRedirects(false);
        client.setHttpCookieStore(new HttpCookieStore.Empty());
        client.setUserAgentField(new HttpField("User-Agent", "Cloakroom"));
        client.setConnectTimeout(settings.idleTimeout().toMillis());
        client.setIdleTimeout(settings.idleTimeout().toMillis());
        LifeCycle.start(client);
        client.getContentDecoderFactories().clear();
        client.getProtocolHandlers().remove(WWWAuthenticationProtocolHandler.NAME);
        client.getProtocolHandlers().remove(ProxyAuthenticationProtocolHandler.NAME);
    }

    @Override
    public Sent send(Attempt attempt, Payload payload) throws Refusal {
        AtomicBoolean connected = new AtomicBoolean();
        CompletableFuture<Result> ended = new CompletableFuture<>();
        request(attempt, payload.open())
                .onRequestCommit(request -> connected.set(true))
                .onResponseHeaders(response -> {
                    if (!isSuccess(response)) {
                        var unused = response.abort(new CancellationException("The rest is not wanted"));
                    }
                })
                .send(ended::complete);
        Result result = ended.join();
        if (result.getResponse().getStatus() >= 300) {
            throw refused(result.getResponse());
        }
        // An answer that comes before the whole body has gone says nothing of the body.
        if (result.getRequestFailure() != null || !isSuccess(result.getResponse())) {
            throw broken(result.getFailure(), connected.get());
        }
        return Written.FOR_GOOD;
    }

    @Override
    public void close() {
        LifeCycle.stop(client);
    }

    private Request request(Attempt attempt, InputStream payload) {
        Facts message = attempt.message();
        return client.newRequest(settings.url().of(message))
                .method(settings.method())
                .headers(headers -> {
                    Labels.of(attempt).forEach(headers::put);
                    settings.headers().forEach(headers::put);
                })
                .body(
                        new InputStreamRequestContent(
                                message.contentType(),
                                payload,
                                new ByteBufferPool.Sized(client.getByteBufferPool(), false, BLOCK)) {
                            @Override
                            public long getLength() {
                                return message.size();
                            }
                        });
    }

    private static boolean isSuccess(Response response) {
        return response.getStatus() / 100 == 2;
    }

    /** Quotes nothing of the answer, which may repeat a secret. */
    private Refusal refused(Response response) {
        int status = response.getStatus();
        String answer = settings.url() + " answered " + status + ". ";
        if (status == 408 || status == 429 || status >= 500) {
            String seconds = String.valueOf(response.getHeaders().get("Retry-After"));
            return Refusal.forNow(
                            "http-" + status, answer + "It is failing or overloaded, and its own log should say why.")
                    .askingFor(Duration.ofSeconds(seconds.matches("\\d{1,9}") ? Long.parseLong(seconds) : 0));
        }
        String advice = switch (status) {
            case 301, 302, 303, 307, 308 -> "No redirect is followed. Set the outlet's url to the new address.";
            case 401, 403 -> "Check the credentials in the outlet's headers.";
            case 404, 405, 410 -> "Check the outlet's url and method.";
            case 413 -> "Have the receiver raise its size limit.";
            default -> "Ask the receiver why it refuses this payload.";
        };
        return Refusal.forGood("http-" + status, answer + advice);
    }

    private Refusal broken(@Nullable Throwable failure, boolean connected) {
        if (connected && failure instanceof TimeoutException) {
            return Refusal.stalled(settings.url().toString(), settings.idleTimeout());
        }
        // Jetty describes a closed connection by dumping its state, the request's path included.
        String cause = failure == null || failure instanceof EOFException
                ? "the connection was closed"
                : Faults.describe(failure);
        return connected
                ? Refusal.forNow(
                        "io-error",
                        "The transfer to " + settings.url() + " broke off: " + cause
                                + ". The receiver's log should say why.")
                : Refusal.forNow(
                        "unreachable",
                        settings.url() + " cannot be reached: " + cause
                                + ". Check that it is up, and the outlet's url.");
    }
}
