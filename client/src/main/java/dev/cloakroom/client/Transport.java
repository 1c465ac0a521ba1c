package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.protocol.Problem;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.ConnectException;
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
import java.util.TreeMap;

/** Requests to one node, with its refusals and its absence turned into exceptions. */
final class Transport {
    /** For a request whose answer does not take longer as a payload grows. */
    static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final int LONGEST_ANSWER = 64 << 20;

    private final String base;
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();

    Transport(URI url) {
        if (!List.of("http", "https").contains(String.valueOf(url.getScheme()))
                || url.getHost() == null
                || url.getUserInfo() != null
                || url.getQuery() != null
                || url.getFragment() != null
                || url.getPort() > 65_535) {
            throw new IllegalArgumentException("A node's URL looks like http://127.0.0.1:8750");
        }
        base = url.toString().replaceFirst("/+$", "");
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
        return HttpRequest.newBuilder(URI.create(base + path));
    }

    <T> T get(String path, Class<T> type) throws IOException {
        return call(request(path).timeout(PATIENCE).build(), type);
    }

    <T> T call(HttpRequest request, Class<T> type) throws IOException {
        return read(send(request), type);
    }

    /** With no time limit, since an operation can cover any number of messages. */
    <T> T post(String path, Class<T> type) throws IOException {
        return call(request(path).POST(HttpRequest.BodyPublishers.noBody()).build(), type);
    }

    Link link(String path) {
        return new Link(URI.create(base + path));
    }

    HttpHeaders headers(HttpRequest request) throws IOException {
        HttpResponse<InputStream> response = send(request);
        try (InputStream body = response.body()) {
            body.transferTo(OutputStream.nullOutputStream());
        }
        return response.headers();
    }

    private HttpResponse<InputStream> send(HttpRequest request) throws IOException {
        HttpResponse<InputStream> response;
        try {
            response = http.send(request, BodyHandlers.ofInputStream());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for " + base);
        } catch (ConnectException | HttpConnectTimeoutException e) {
            throw new IOException("No Cloakroom answers at " + base + ". Start one, or check the URL.", e);
        } catch (IOException e) {
            throw new IOException(
                    "The connection to " + base + " failed before the node had answered: " + e.getMessage(), e);
        }
        if (response.statusCode() / 100 == 2) {
            return response;
        }
        if (response.headers().firstValue("Content-Type").orElse("").startsWith("application/problem+json")) {
            throw new ProblemException(read(response, Problem.class));
        }
        response.body().close();
        throw stranger(response);
    }

    private <T> T read(HttpResponse<InputStream> response, Class<T> type) throws IOException {
        try (InputStream body = response.body()) {
            return Json.read(new String(body.readNBytes(LONGEST_ANSWER), UTF_8), type);
        } catch (IllegalArgumentException e) {
            throw stranger(response);
        }
    }

    private IOException stranger(HttpResponse<?> response) {
        return new IOException("What is at " + base + " does not answer as a Cloakroom does (HTTP "
                + response.statusCode() + "). Check the URL.");
    }
}
