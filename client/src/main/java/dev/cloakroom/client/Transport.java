package dev.cloakroom.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.cloakroom.client.Exchange.Answer;
import dev.cloakroom.client.Exchange.Body;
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

/** Requests to one node, with its refusals and its absence turned into exceptions. */
final class Transport {
    /** For a request whose answer does not take longer as a payload grows, and for an upload that does not move. */
    static final Duration TIMEOUT = Duration.ofSeconds(90);

    static final Duration NO_LIMIT = ChronoUnit.FOREVER.getDuration();

    private static final ExecutorService THREADS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "request to Cloakroom");
        thread.setDaemon(true);
        return thread;
    });

    private final String base;
    private final Credentials credentials;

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

    <T> T get(String path, Class<T> type) throws IOException {
        return read(send(path, Map.of(), null, TIMEOUT), type);
    }

    /** With no time limit, since an operation can cover any number of messages. */
    <T> T post(String path, Class<T> type) throws IOException {
        return read(send(path, Map.of(), Body.NONE, NO_LIMIT), type);
    }

    /** With no time limit while the body moves. */
    Answer post(String path, Map<String, String> headers, Body body) throws IOException {
        return send(path, headers, body, TIMEOUT);
    }

    Link link(String path) {
        return new Link(URI.create(base + path), credentials);
    }

    <T> T read(Answer answer, Class<T> type) throws IOException {
        try {
            return Json.read(answer.text(), type);
        } catch (IllegalArgumentException e) {
            throw stranger("HTTP " + answer.status());
        }
    }

    Hopeless stranger(String sign) {
        return new Hopeless(
                "What is at " + base + " does not answer as a Cloakroom does (" + sign + "). Check the URL.", null);
    }

    /** Without a body it is a {@code GET}. It ends once nothing has moved for the time. */
    Answer send(String path, Map<String, String> headers, @Nullable Body body, Duration idleTimeout)
            throws IOException {
        HttpURLConnection connection = link(path).open(body == null ? "GET" : "POST");
        // Later than the watch on it. It only frees a thread that is stuck in the middle of an answer.
        connection.setReadTimeout(idleTimeout.equals(NO_LIMIT) ? 0 : Math.toIntExact(2 * idleTimeout.toMillis()));
        headers.forEach(connection::setRequestProperty);
        Answer answer = await(new Exchange(connection, body), idleTimeout);
        wasThere = true;
        int status = answer.status();
        if (status / 100 == 2) {
            return answer;
        }
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED && answer.text().isEmpty()) {
            // The JDK drops this answer's body after a streamed request.
            throw new ProblemException(
                    ErrorCode.UNAUTHENTICATED,
                    credentials.secret() == null
                            ? "The node needs a token. Give its secret as --token, CLOAKROOM_TOKEN or withToken."
                            : "The node knows no token with this secret.");
        }
        if (answer.header("Content-Type").orElse("").startsWith("application/problem+json")) {
            throw new ProblemException(read(answer, Problem.class));
        }
        if (status >= HttpURLConnection.HTTP_BAD_GATEWAY && status <= HttpURLConnection.HTTP_GATEWAY_TIMEOUT) {
            throw new IOException("The proxy at " + base + " cannot reach the node (HTTP " + status + ").");
        }
        throw stranger("HTTP " + status);
    }

    private Answer await(Exchange exchange, Duration idleTimeout) throws IOException {
        Future<Answer> running = THREADS.submit(exchange);
        boolean isAnswered = false;
        try {
            while (exchange.idleFor().compareTo(idleTimeout) < 0) {
                try {
                    Answer answer = running.get(1, TimeUnit.SECONDS);
                    isAnswered = true;
                    return answer;
                } catch (TimeoutException e) {
                    // It may have moved meanwhile.
                }
            }
            throw broken(new IOException("nothing has moved for " + TIMEOUT.toSeconds() + " s"));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for " + base);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException own) {
                throw own;
            }
            throw e.getCause() instanceof Hopeless own ? own : broken(requireNonNullElse(e.getCause(), e));
        } finally {
            if (!isAnswered) {
                exchange.cutOff(THREADS);
            }
        }
    }

    IOException absent(Throwable cause, boolean isRestarting) {
        String sentence = "No Cloakroom answers at " + base + ". Start one, or check the URL.";
        return isRestarting ? new IOException(sentence, cause) : new Hopeless(sentence, cause);
    }

    private IOException broken(Throwable cause) {
        if (cause instanceof ConnectException
                || cause instanceof SocketTimeoutException
                || cause instanceof UnknownHostException
                || cause instanceof NoRouteToHostException) {
            return absent(cause, wasThere);
        }
        String sentence =
                "The connection to " + base + " failed before the node had answered: " + cause.getMessage() + ".";
        if (!wasThere && cause instanceof SSLException) {
            return new Hopeless(sentence + advice(cause), cause);
        }
        wasThere = true;
        return new IOException(sentence, cause);
    }

    /** For one that answers, but not in a language that this client takes. */
    static String advice(Throwable cause) {

        String text = String.valueOf(cause.getMessage());
        if (text.contains("PKIX path building")) {
            return " If its certificate is from a private authority, trust that with --ca.";
        }
        return text.contains("plaintext") || text.contains("unrecognized SSL message")
                ? " If the node has no TLS, its URL starts with http://."
                : " Check that its certificate is in date, and names the URL's host.";
    }
}
