package dev.cloakroom.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.cloakroom.client.HttpCall.CallBody;
import dev.cloakroom.client.HttpCall.CallResponse;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.protocol.Problem;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertPathBuilderException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Sends HTTP requests to one node, and converts error responses and connection failures into exceptions. */
final class Transport {
    /** The idle timeout for uploads, and for requests whose response time does not depend on the payload's size. */
    static final Duration TIMEOUT = Duration.ofSeconds(90);

    static final Duration NO_LIMIT = ChronoUnit.FOREVER.getDuration();

    private static final ExecutorService EXECUTOR = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "request to Cloakroom");
        thread.setDaemon(true);
        return thread;
    });

    private final String baseUrl;
    private final Credentials credentials;

    private final Duration retryTimeout;
    private final RetryClock clock;

    /** Before the first connection, a refused connection more likely means a wrong URL than a restarting node. */
    private volatile boolean hasConnected;

    Transport(URI url, RetryClock clock) {
        this(url.toString().replaceFirst("/+$", ""), Credentials.NONE, Duration.ofMinutes(5), clock);
        if (!List.of("http", "https").contains(String.valueOf(url.getScheme()))
                || url.getHost() == null
                || url.getUserInfo() != null
                || url.getQuery() != null
                || url.getFragment() != null
                || url.getPort() > 65_535) {
            throw new IllegalArgumentException("A node's URL must look like http://127.0.0.1:8750");
        }
    }

    private Transport(String baseUrl, Credentials credentials, Duration retryTimeout, RetryClock clock) {
        this.baseUrl = baseUrl;
        this.credentials = credentials;
        this.retryTimeout = retryTimeout;
        this.clock = clock;
    }

    Transport withRetryTimeout(Duration timeout) {
        return new Transport(baseUrl, credentials, timeout, clock);
    }

    Transport with(Credentials newCredentials) {
        return new Transport(baseUrl, newCredentials, retryTimeout, clock);
    }

    Duration retryTimeout() {
        return retryTimeout;
    }

    Credentials credentials() {
        return credentials;
    }

    /**
     * Returns the endpoint for a URL in a placeholder. Anyone who can write to the queue can choose that URL, so a
     * client with a token accepts only URLs of its own node.
     */
    HttpEndpoint endpoint(@Nullable URI url) {
        if (credentials.secret() != null && url != null && !url.toString().startsWith(baseUrl + "/")) {
            throw new IllegalArgumentException("The placeholder's URLs do not start with " + baseUrl
                    + ". Give the consumer the node's http.publicUrl");
        }
        return new HttpEndpoint(
                requireNonNull(url, "A placeholder must have dataref, ackurl and nackurl"), credentials);
    }

    Backoff backoff(Consumer<Exception> retryListener) {
        return new Backoff(retryTimeout, clock, retryListener);
    }

    RetryClock clock() {
        return clock;
    }

    /** Runs a call, and retries it during an outage. */
    <T> T retry(Backoff.Call<T> call) throws IOException {
        return backoff(failure -> {}).retry(call);
    }

    static Map<String, String> with(Map<String, String> parameters, String name, String value) {
        Map<String, String> changed = new TreeMap<>(parameters);
        changed.put(name, value);
        return changed;
    }

    static String query(Map<String, String> parameters) {
        return parameters.isEmpty()
                ? ""
                : parameters.entrySet().stream()
                        .map(parameter -> parameter.getKey() + "=" + PercentEncoding.encode(parameter.getValue()))
                        .collect(joining("&", "?", ""));
    }

    <T> T get(String path, Class<T> type) throws IOException {
        return read(send(path, Map.of(), null, TIMEOUT), type);
    }

    /** Sends a {@code POST} without a timeout, because an operation can affect any number of messages. */
    <T> T post(String path, Class<T> type) throws IOException {
        return read(send(path, Map.of(), CallBody.NONE, NO_LIMIT), type);
    }

    /** Sends a {@code POST} that times out only when it makes no progress. */
    CallResponse post(String path, Map<String, String> headers, CallBody body) throws IOException {
        return send(path, headers, body, TIMEOUT);
    }

    HttpEndpoint endpoint(String path) {
        return new HttpEndpoint(URI.create(baseUrl + path), credentials);
    }

    <T> T read(CallResponse response, Class<T> type) throws IOException {
        try {
            return Json.read(response.text(), type);
        } catch (IllegalArgumentException e) {
            throw unexpectedResponse("HTTP " + response.status());
        }
    }

    NonRetryableException unexpectedResponse(String symptom) {
        return new NonRetryableException(
                "The server at " + baseUrl + " does not respond like a Cloakroom node (" + symptom
                        + "). Check the URL.",
                null);
    }

    /** Sends a {@code POST}, or a {@code GET} if the body is null. Fails after {@code idleTimeout} without progress. */
    CallResponse send(String path, Map<String, String> headers, @Nullable CallBody body, Duration idleTimeout)
            throws IOException {
        HttpURLConnection connection = endpoint(path).open(body == null ? "GET" : "POST");
        // The read timeout is longer than the idle timeout that await() enforces. It only frees a thread that is
        // blocked in the middle of a response.
        connection.setReadTimeout(idleTimeout.equals(NO_LIMIT) ? 0 : Math.toIntExact(2 * idleTimeout.toMillis()));
        headers.forEach(connection::setRequestProperty);
        CallResponse response = await(new HttpCall(connection, body), idleTimeout);
        hasConnected = true;
        int status = response.status();
        if (status / 100 == 2) {
            return response;
        }
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED && response.text().isEmpty()) {
            // The JDK discards the body of a 401 response to a streamed request.
            throw new ProblemException(
                    ErrorCode.UNAUTHENTICATED,
                    credentials.secret() == null
                            ? "The node requires a token. Pass its secret with --token, CLOAKROOM_TOKEN or withToken."
                            : "The node has no token with this secret, or the token has expired.");
        }
        if (response.header("Content-Type").orElse("").startsWith("application/problem+json")) {
            throw new ProblemException(read(response, Problem.class));
        }
        if (status >= HttpURLConnection.HTTP_BAD_GATEWAY && status <= HttpURLConnection.HTTP_GATEWAY_TIMEOUT) {
            throw new IOException("The proxy at " + baseUrl + " cannot reach the node (HTTP " + status + ").");
        }
        throw unexpectedResponse("HTTP " + status);
    }

    private CallResponse await(HttpCall call, Duration idleTimeout) throws IOException {
        Future<CallResponse> running = EXECUTOR.submit(call);
        boolean hasResponse = false;
        try {
            while (call.idleFor().compareTo(idleTimeout) < 0) {
                try {
                    CallResponse response = running.get(1, TimeUnit.SECONDS);
                    hasResponse = true;
                    return response;
                } catch (TimeoutException e) {
                    // The request may have made progress, so check the idle time again.
                }
            }
            throw connectionFailure(new IOException("no data was transferred for " + idleTimeout.toSeconds() + " s"));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for " + baseUrl);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException original) {
                throw original;
            }
            throw e.getCause() instanceof NonRetryableException original
                    ? original
                    : connectionFailure(requireNonNullElse(e.getCause(), e));
        } finally {
            if (!hasResponse) {
                call.abort(EXECUTOR);
            }
        }
    }

    /** Returns the exception for a failure to connect. It is retryable only if the node is probably restarting. */
    IOException unreachable(Throwable cause, boolean isRestarting) {
        String message = "No Cloakroom answers at " + baseUrl + ". Start one, or check the URL.";
        return isRestarting ? new IOException(message, cause) : new NonRetryableException(message, cause);
    }

    private IOException connectionFailure(Throwable cause) {
        if (cause instanceof ConnectException
                || cause instanceof SocketTimeoutException
                || cause instanceof UnknownHostException
                || cause instanceof NoRouteToHostException) {
            return unreachable(cause, hasConnected);
        }
        String message =
                "The connection to " + baseUrl + " failed before the node responded: " + cause.getMessage() + ".";
        if (!hasConnected && cause instanceof SSLException) {
            return new NonRetryableException(message + tlsHint(cause), cause);
        }
        hasConnected = true;
        return new IOException(message, cause);
    }

    /** Returns a hint on how to fix a failed TLS handshake, with a leading space. */
    static String tlsHint(Throwable cause) {
        for (Throwable link = cause; link != null; link = link.getCause()) {
            if (link instanceof CertPathBuilderException) {
                return " If its certificate is from a private authority, trust that with --ca.";
            }
        }
        // The JDK throws SSLException itself, and none of its subclasses, if the response is not TLS at all.
        return cause.getClass() == SSLException.class
                ? " If the node has no TLS, its URL starts with http://."
                : " Check that its certificate has not expired and matches the URL's host.";
    }
}
