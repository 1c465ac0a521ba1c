package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Problem;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLHandshakeException;

/**
 * One URL of a node, with the credentials for it. It uses {@link HttpURLConnection} instead of {@code HttpClient},
 * because that starts much faster and can time out in the middle of a body.
 */
record HttpEndpoint(URI url, Credentials credentials) {
    private static final int READ_TIMEOUT_MILLIS = 60_000;
    private static final int MAX_PROBLEM_BYTES = 64 * 1024;

    HttpEndpoint {
        if (url == null || !List.of("http", "https").contains(String.valueOf(url.getScheme()))) {
            throw new IllegalArgumentException("A link to a node must be an HTTP or HTTPS URL");
        }
    }

    /** Sends a {@code GET}, and returns the response body from the given offset. */
    InputStream get(long offset) throws IOException {
        HttpURLConnection connection = open("GET");
        if (offset > 0) {
            connection.setRequestProperty("Range", "bytes=" + offset + "-");
        }
        requireSuccess(connection);
        InputStream body = connection.getInputStream();
        if (connection.getResponseCode() != HttpURLConnection.HTTP_PARTIAL) {
            // A proxy may have removed the Range header.
            body.skipNBytes(offset);
        }
        return body;
    }

    /** Sends a {@code GET} for which the node may need minutes between two bytes, such as the dump of a large catalog. */
    InputStream getSlowly() throws IOException {
        HttpURLConnection connection = open("GET");
        connection.setReadTimeout(10 * READ_TIMEOUT_MILLIS);
        requireSuccess(connection);
        return connection.getInputStream();
    }

    /** Opens a stream of server-sent events. */
    InputStream events() throws IOException {
        HttpURLConnection connection = open("GET");
        connection.setRequestProperty("Accept", "text/event-stream");
        try {
            requireSuccess(connection);
        } catch (SSLHandshakeException e) {
            throw new NonRetryableException(
                    "The node's certificate is not accepted: " + e.getMessage() + "." + Transport.tlsHint(e), e);
        }
        return connection.getInputStream();
    }

    /** Sends a {@code HEAD}, and returns the status even if it is an error. The response has no body with details. */
    int head() throws IOException {
        return open("HEAD").getResponseCode();
    }

    int post(Object body) throws IOException {
        HttpURLConnection connection = open("POST");
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setDoOutput(true);
        try (OutputStream out = connection.getOutputStream()) {
            out.write(Json.write(body).getBytes(UTF_8));
        }
        requireSuccess(connection);
        connection.getInputStream().close();
        return connection.getResponseCode();
    }

    HttpURLConnection open(String method) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
        credentials.authorization().ifPresent(value -> connection.setRequestProperty("Authorization", value));
        if (connection instanceof HttpsURLConnection secure && credentials.trust() != null) {
            secure.setSSLSocketFactory(credentials.trust().getSocketFactory());
        }
        connection.setRequestMethod(method);
        connection.setInstanceFollowRedirects(false);
        connection.setUseCaches(false);
        connection.setConnectTimeout(10_000);
        connection.setReadTimeout(READ_TIMEOUT_MILLIS);
        return connection;
    }

    private void requireSuccess(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        if (status / 100 == 2) {
            return;
        }
        try (InputStream body = requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream())) {
            if (String.valueOf(connection.getContentType()).startsWith("application/problem+json")) {
                throw new ProblemException(
                        Json.read(new String(body.readNBytes(MAX_PROBLEM_BYTES), UTF_8), Problem.class));
            }
        } catch (IllegalArgumentException e) {
            // The body is not a valid problem document. The exception below reports that.
        }
        throw new IOException("The server at " + url.getAuthority() + " does not respond like a Cloakroom node (HTTP "
                + status + ").");
    }
}
