package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which a TLS connection fails gets its own hint, and is not retried. */
class TlsTest {
    private static final char[] PASSWORD = "changeit".toCharArray();

    private final SimulatedClock clock = new SimulatedClock();

    @TempDir
    Path folder;

    @Test
    void aPrivateCertificateMustBeTrustedAndMatchTheHost() throws Exception {
        KeyStore keys = selfSignedForLoopback();
        Path pem = Files.writeString(
                folder.resolve("ca.pem"),
                "-----BEGIN CERTIFICATE-----\n"
                        + Base64.getMimeEncoder()
                                .encodeToString(keys.getCertificate("node").getEncoded())
                        + "\n-----END CERTIFICATE-----\n");
        HttpsServer server = serve(keys);
        try {
            int port = server.getAddress().getPort();
            Cloakroom client = client("127.0.0.1", port);

            assertThatThrownBy(client::begin).hasMessageContaining("trust that with --ca");
            assertThatThrownBy(() -> client.journal().tail(EventQuery.all(), event -> false))
                    .hasMessageContaining("trust that with --ca");
            assertThatThrownBy(client("localhost", port).trusting(pem)::begin)
                    .hasMessageContaining("matches the URL's host");
            assertThatThrownBy(client.trusting(pem)::status)
                    .as("the handshake succeeds")
                    .hasMessageContaining("HTTP 404");
            assertThat(clock.sleeps).isEmpty();
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aNodeWithoutTlsIsRecognized() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            FutureTask<byte[]> responder = new FutureTask<>(() -> {
                try (Socket socket = server.accept()) {
                    socket.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
                    socket.shutdownOutput();
                    return socket.getInputStream().readAllBytes();
                }
            });
            new Thread(responder).start();

            assertThatThrownBy(client("127.0.0.1", server.getLocalPort())::begin)
                    .hasMessageContaining("its URL starts with http://");
            assertThat(clock.sleeps).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "not a certificate"})
    void aFileWithoutCertificatesIsRejected(String text) throws IOException {
        Path file = Files.writeString(folder.resolve("ca.pem"), text);

        assertThatThrownBy(() -> client("127.0.0.1", 1).trusting(file))
                .hasMessageContaining("only certificates in PEM format");
    }

    private Cloakroom client(String host, int port) {
        return new Cloakroom(new Transport(URI.create("https://" + host + ":" + port), clock));
    }

    private KeyStore selfSignedForLoopback() throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
        command.addAll(List.of("-genkeypair -alias node -keyalg EC -dname CN=node -ext san=ip:127.0.0.1".split(" ")));
        command.addAll(List.of("-keystore", "keys.p12", "-storepass", new String(PASSWORD)));
        Process keytool = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(output).isZero();
        return KeyStore.getInstance(folder.resolve("keys.p12").toFile(), PASSWORD);
    }

    private static HttpsServer serve(KeyStore keys) throws Exception {
        KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(keys, PASSWORD);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(managers.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(context));
        server.start();
        return server;
    }
}
