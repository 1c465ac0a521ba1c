package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.UUID;
import java.util.stream.Stream;

/** A resumable upload, driven by plain HTTP requests. */
record TusUpload(NodeProcess node, String path) {
    static final String[] BYTES = {"Content-Type", "application/offset+octet-stream"};

    static HttpResponse<byte[]> request(NodeProcess node, String method, String path, byte[] body, String... headers)
            throws Exception {
        HttpResponse<byte[]> response = node.request(method, path, body, with(headers, "Tus-Resumable", "1.0.0"));
        assertThat(header(response, "Tus-Resumable")).isEqualTo("1.0.0");
        return response;
    }

    static TusUpload create(NodeProcess node, String inbox, String... headers) throws Exception {
        return fromResponse(node, request(node, "POST", "/v1/inboxes/" + inbox, new byte[0], headers));
    }

    static TusUpload of(NodeProcess node, String inbox, String name, long length, String... headers) throws Exception {
        return create(
                node,
                inbox,
                with(headers, "Upload-Length", Long.toString(length), "Upload-Metadata", "filename " + base64(name)));
    }

    static TusUpload fromResponse(NodeProcess node, HttpResponse<byte[]> creation) {
        assertThat(creation.statusCode()).as(new String(creation.body(), UTF_8)).isEqualTo(201);
        return new TusUpload(node, URI.create(header(creation, "Location")).getPath());
    }

    static String header(HttpResponse<?> response, String name) {
        return response.headers().firstValue(name).orElse(null);
    }

    static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    static String[] with(String[] headers, String... more) {
        return Stream.concat(Stream.of(headers), Stream.of(more)).toArray(String[]::new);
    }

    UUID id() {
        return UUID.fromString(path.substring(path.lastIndexOf('/') + 1));
    }

    HttpResponse<byte[]> send(String method) throws Exception {
        return request(node, method, path, new byte[0]);
    }

    long offset() throws Exception {
        return Long.parseLong(header(send("HEAD"), "Upload-Offset"));
    }

    HttpResponse<byte[]> patch(byte[] all, int from, int to, String... headers) throws Exception {
        return request(
                node,
                "PATCH",
                path,
                Arrays.copyOfRange(all, from, to),
                with(with(headers, BYTES), "Upload-Offset", Integer.toString(from)));
    }

    TusUpload append(byte[] all, int from, int to, String... headers) throws Exception {
        HttpResponse<byte[]> response = patch(all, from, to, headers);
        assertThat(response.statusCode()).as(new String(response.body(), UTF_8)).isEqualTo(204);
        assertThat(header(response, "Upload-Offset")).isEqualTo(Integer.toString(to));
        return this;
    }

    /** Starts a request that announces all the bytes, but sends only {@code count} of them. */
    Socket stall(byte[] all, int count) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), node.port);
        socket.getOutputStream()
                .write(("PATCH " + path + " HTTP/1.1\r\nHost: localhost\r\nTus-Resumable: 1.0.0\r\nUpload-Offset: 0\r\n"
                                + "Content-Type: application/offset+octet-stream\r\nContent-Length: " + all.length
                                + "\r\n\r\n")
                        .getBytes(US_ASCII));
        socket.getOutputStream().write(all, 0, count);
        return socket;
    }

    Message awaitDelivered() throws IOException {
        Message message = node.client.await(id(), Duration.ofSeconds(60));
        assertThat(message.state()).isEqualTo(State.DELIVERED);
        return message;
    }
}
