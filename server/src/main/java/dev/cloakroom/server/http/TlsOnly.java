package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import java.nio.ByteBuffer;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.DetectorConnectionFactory;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.Callback;

/** Speaks TLS, and tells whoever speaks anything else so, where a bare alert would leave them guessing. */
final class TlsOnly extends DetectorConnectionFactory {
    private static final String REFUSAL = "HTTP/1.1 400 Bad Request\r\nContent-Type: application/problem+json\r\n"
            + "Connection: close\r\n\r\n"
            + Json.write(ErrorCode.BAD_REQUEST.problem("The node has TLS, so its URL starts with https://."));

    TlsOnly(SslConnectionFactory tls) {
        super(tls);
    }

    @Override
    protected void nextProtocol(Connector connector, EndPoint connection, ByteBuffer start) {
        connection.write(Callback.from(connection::close), UTF_8.encode(REFUSAL));
    }
}
