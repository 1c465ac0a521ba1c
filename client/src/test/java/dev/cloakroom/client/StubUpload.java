package dev.cloakroom.client;

import com.sun.net.httpserver.HttpExchange;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** The node's side of one resumable upload. */
final class StubUpload implements StubNode.Responder {
    private final ByteArrayOutputStream stored = new ByteArrayOutputStream();

    volatile boolean isFinished;
    volatile boolean isCancelled;

    /** Whether the request that finishes the upload gets no response. */
    volatile boolean losesLastResponse;

    byte[] bytes() {
        return stored.toByteArray();
    }

    /** Adds bytes, as if an earlier client had sent them. */
    void store(byte[] bytes) {
        stored.writeBytes(bytes);
    }

    /** Stores only the first bytes of a request, and closes its connection. */
    StubNode.Responder disconnectAfter(int count) {
        return (request, exchange) -> stored.write(request.body().toByteArray(), 0, count);
    }

    /** Deletes the upload, and responds that it does not exist. */
    StubNode.Responder expire() {
        return (request, exchange) -> {
            stored.reset();
            StubNode.problem(ErrorCode.NOT_FOUND).respond(request, exchange);
        };
    }

    @Override
    public void respond(StubNode.Request request, HttpExchange exchange) throws IOException {
        if (request.method().equals("GET")) {
            StubNode.json(200, StubNode.message(bytes(), State.PENDING)).respond(request, exchange);
            return;
        }
        if (request.line().startsWith("PATCH") && Long.parseLong(request.header("Upload-Offset")) != stored.size()) {
            StubNode.problem(ErrorCode.BAD_REQUEST, "The client sent the wrong offset.")
                    .respond(request, exchange);
            return;
        }
        apply(request);
        if (losesLastResponse && isFinished && request.line().startsWith("PATCH")) {
            return;
        }
        exchange.getResponseHeaders().set("Location", "/v1/uploads/" + StubNode.ID);
        exchange.getResponseHeaders().set("Upload-Offset", Integer.toString(stored.size()));
        exchange.getResponseHeaders().set(Headers.CRC32C, StubNode.crc32c(bytes()));
        if (!isFinished) {
            exchange.getResponseHeaders().set("Upload-Expires", "Fri, 01 Jan 2100 00:00:00 GMT");
        }
        exchange.sendResponseHeaders(request.line().startsWith("POST") ? 201 : 204, -1);
    }

    private void apply(StubNode.Request request) {
        if (request.line().startsWith("DELETE")) {
            isCancelled = true;
        } else if (request.line().startsWith("PATCH")) {
            stored.writeBytes(request.body().toByteArray());
            isFinished = Integer.toString(stored.size()).equals(request.header("Upload-Length"));
        }
    }
}
