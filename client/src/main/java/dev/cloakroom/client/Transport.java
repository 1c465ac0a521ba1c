package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.protocol.Problem;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Requests to one node, with its refusals and its absence turned into exceptions. */
final class Transport {
    /** For a request whose answer does not take longer as a payload grows, and for an upload that does not move. */
    static final Duration TIMEOUT = Duration.ofSeconds(90);

    private static final int LONGEST_ANSWER = 64 << 20;

    private final String base;
    private final Credentials credentials;
    private @Nullable HttpClient http;
    private final Duration patience;

    /** Until something has taken a connection, a refused one means a wrong URL more likely than a restart. */
    private volatile boolean wasThere;

    Transport(URI url) {
        this(url.toString().replaceFirst("/+$", ""), Credentials.NONE, Duration.ofMinutes(5));
        if (!List.of("http", "https").contains(String.valueOf(url.getScheme()))
                || url.getHost() == null
                || url.getUserInfo() != null
                || url.getQuery() != null
                || url.getFragment() != null
                || url.getPort() > 65_535) {
            throw new IllegalArgumentException("A node's URL looks like http://127.0.0.1:8750");
        }
    }

    private Transport(String base, Credentials credentials, Duration patience) {
        this.base = base;
        this.credentials = credentials;
        this.patience = patience;
    }

    Transport withPatience(Duration other) {
        return new Transport(base, credentials, other);
    }

    Transport with(Credentials other) {
        return new Transport(base, other, patience);
    }

    Credentials credentials() {
        return credentials;
    }

    /** A placeholder's link. Whoever can write to the queue chooses it, so the secret goes only to this node. */
    Link link(@Nullable URI url) {
        if (credentials.secret() != null && url != null && !url.toString().startsWith(base + "/")) {
            throw new IllegalArgumentException(
                    "Its links do not lead to " + base + ". Give the consumer the node's http.publicUrl");
        }
        return new Link(requireNonNull(url, "A placeholder has three links"), credentials);
    }

    /** Made late, since it takes a thread and a good part of a second. */
    private synchronized HttpClient http() {
        if (http == null) {
            HttpClient.Builder builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(10));
            Optional.ofNullable(credentials.trust()).ifPresent(builder::sslContext);
            http = builder.build();
        }
        return http;
    }

    Backoff backoff(Consumer<Exception> setbacks) {
        return new Backoff(patience, setbacks);
    }

    /** Repeats a call through an outage. */
    <T> T persist(Backoff.Call<T> call) throws IOException {
        return backoff(setback -> {}).persist(call);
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

    HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path));
        credentials.authorization().ifPresent(value -> request.header("Authorization", value));
        return request;
    }

    <T> T get(String path, Class<T> type) throws IOException {
        return call(request(path).timeout(TIMEOUT).build(), type);
    }

    <T> T call(HttpRequest request, Class<T> type) throws IOException {
        return read(send(request, () -> Duration.ZERO), type);
    }

    /** With no time limit, since an operation can cover any number of messages. */
    <T> T post(String path, Class<T> type) throws IOException {
        return call(request(path).POST(HttpRequest.BodyPublishers.noBody()).build(), type);
    }

    /** With no time limit while the body moves. */
    HttpResponse<InputStream> upload(HttpRequest.Builder request, String method, Metered body, long size)
            throws IOException {
        try {
            return send(request.method(method, body.publisher(size)).build(), body::idleFor);
        } catch (IOException e) {
            body.rethrowOwnFailure();
            throw e;
        }
    }

    Link link(String path) {
        return new Link(URI.create(base + path), credentials);
    }

    HttpHeaders headers(HttpResponse<InputStream> response) throws IOException {
        try (InputStream body = response.body()) {
            body.readNBytes(LONGEST_ANSWER);
        }
        return response.headers();
    }

    <T> T read(HttpResponse<InputStream> response, Class<T> type) throws IOException {
        try (InputStream body = response.body()) {
            return Json.read(new String(body.readNBytes(LONGEST_ANSWER), UTF_8), type);
        } catch (IllegalArgumentException e) {
            throw stranger("HTTP " + response.statusCode());
        }
    }

    Hopeless stranger(String sign) {
        return new Hopeless(
                "What is at " + base + " does not answer as a Cloakroom does (" + sign + "). Check the URL.", null);
    }

    private HttpResponse<InputStream> send(HttpRequest request, Supplier<Duration> idleFor) throws IOException {
        HttpResponse<InputStream> response = await(http().sendAsync(request, BodyHandlers.ofInputStream()), idleFor);
        wasThere = true;
        int status = response.statusCode();
        if (status / 100 == 2) {
            return response;
        }
        if (response.headers().firstValue("Content-Type").orElse("").startsWith("application/problem+json")) {
            throw new ProblemException(read(response, Problem.class));
        }
        response.body().close();
        if (status >= HttpURLConnection.HTTP_BAD_GATEWAY && status <= HttpURLConnection.HTTP_GATEWAY_TIMEOUT) {
            throw new IOException("The proxy at " + base + " cannot reach the node (HTTP " + status + ").");
        }
        throw stranger("HTTP " + status);
    }

    private <T> T await(Future<T> exchange, Supplier<Duration> idleFor) throws IOException {
        try {
            while (idleFor.get().compareTo(TIMEOUT) < 0) {
                try {
                    return exchange.get(1, TimeUnit.SECONDS);
                } catch (TimeoutException e) {
                    // It may have moved meanwhile.
                }
            }
            throw broken(new IOException("nothing has moved for " + TIMEOUT.toSeconds() + " s"));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for " + base);
        } catch (ExecutionException e) {
            throw broken(requireNonNullElse(e.getCause(), e));
        } finally {
            if (!exchange.isDone()) {
                exchange.cancel(true);
            }
        }
    }

    IOException absent(Throwable cause, boolean isRestarting) {
        String sentence = "No Cloakroom answers at " + base + ". Start one, or check the URL.";
        return isRestarting ? new IOException(sentence, cause) : new Hopeless(sentence, cause);
    }

    private IOException broken(Throwable cause) {
        if (cause instanceof ConnectException || cause instanceof HttpConnectTimeoutException) {
            return absent(cause, wasThere);
        }
        String sentence =
                "The connection to " + base + " failed before the node had answered: " + cause.getMessage() + ".";
        if (!wasThere && (cause instanceof SSLException || isNotHttp(cause))) {
            return new Hopeless(sentence + advice(cause), cause);
        }
        wasThere = true;
        return new IOException(sentence, cause);
    }

    /** For one that answers, but not in a language that this client takes. */
    static String advice(Throwable cause) {
        if (isNotHttp(cause)) {
            return " If the node has TLS, its URL starts with https://.";
        }
        String text = String.valueOf(cause.getMessage());
        if (text.contains("PKIX path building")) {
            return " If its certificate is from a private authority, trust that with --ca.";
        }
        return text.contains("plaintext")
                ? " If the node has no TLS, its URL starts with http://."
                : " Check that its certificate is in date, and names the URL's host.";
    }

    /** The JDK has no type for an answer that ends before it has made a status line. */
    private static boolean isNotHttp(Throwable cause) {
        return cause instanceof ProtocolException
                || String.valueOf(cause.getMessage()).contains("status line, receiving [");
    }
}
