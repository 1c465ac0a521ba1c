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

/** Accepts only TLS. A plain-text client gets an HTTP error that explains this, instead of an obscure TLS alert. */
final class TlsOnlyConnectionFactory extends DetectorConnectionFactory {
    private static final String PLAIN_TEXT_RESPONSE =
            "HTTP/1.1 400 Bad Request\r\nContent-Type: application/problem+json\r\n"
                    + "Connection: close\r\n\r\n"
                    + Json.write(ErrorCode.BAD_REQUEST.problem("The node uses TLS, so its URL starts with https://."));

    TlsOnlyConnectionFactory(SslConnectionFactory tls) {
        super(tls);
    }

    @Override
    protected void nextProtocol(Connector connector, EndPoint connection, ByteBuffer start) {
        connection.write(Callback.from(connection::close), UTF_8.encode(PLAIN_TEXT_RESPONSE));
    }
}
