package dev.cloakroom.server.alert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import dev.cloakroom.protocol.Alert;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.alert.AlertDao;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.junit.jupiter.api.Test;

class AlertChannelsTest {
    private static final AlertDao.AlertEvent EVENT = new AlertDao.AlertEvent(
            UUID.randomUUID(),
            Instant.EPOCH,
            new Alert(
                    "refused",
                    "firing",
                    "orders",
                    "Bücher <!channel> [click](https://example.org)",
                    1,
                    URI.create("http://127.0.0.1:8750/#/overview"),
                    Instant.EPOCH));

    @Test
    void aWebhookIsASignedCloudEventWhoseTextCannotMentionOrLink() throws Exception {
        byte[] key = "0123456789abcdef".getBytes(UTF_8);
        AtomicReference<Headers> headers = new AtomicReference<>();
        AtomicReference<String> body = new AtomicReference<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/hook", exchange -> {
            headers.set(exchange.getRequestHeaders());
            body.set(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(204, -1);
        });
        server.start();
        URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        try {
            new WebhookChannel(url.resolve("/hook"), key).send(EVENT);
            assertThatThrownBy(() -> new WebhookChannel(url.resolve("/hunter"), null).send(EVENT))
                    .hasMessage("The webhook at 127.0.0.1 answered 404");
        } finally {
            server.stop(0);
        }

        String signed = EVENT.id() + "." + headers.get().getFirst("webhook-timestamp") + "." + body.get();
        assertThat(headers.get().getFirst("webhook-signature"))
                .isEqualTo("v1,"
                        + Base64.getEncoder()
                                .encodeToString(new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key).hmac(signed)));
        JsonNode event = Json.read(body.get(), JsonNode.class);
        assertThat(event.get("type").asText()).isEqualTo("dev.cloakroom.alert.v1");
        assertThat(event.get("text").asText())
                .isEqualTo("Bücher &lt;!channel&gt; [click] (https://example.org) http://127.0.0.1:8750/#/overview");
        assertThat(Json.read(event.get("data").toString(), Alert.class)).isEqualTo(EVENT.alert());
    }

    @Test
    void aMailHasTheTextAndTheLinkAndAWrongLoginIsNamed() throws Exception {
        GreenMail server = new GreenMail(new ServerSetup(0, "127.0.0.1", "smtp").dynamicPort());
        server.start();
        try {
            server.setUser("node@example.org", "node", "right");
            URI url = URI.create("smtp://127.0.0.1:" + server.getSmtp().getPort());
            InternetAddress from = new InternetAddress("node@example.org");
            List<InternetAddress> to = List.of(new InternetAddress("ops@example.org"));

            new MailChannel(url, "node", "right", from, to).send(EVENT);

            MimeMessage mail = server.getReceivedMessages()[0];
            assertThat(mail.getSubject()).isEqualTo("[Cloakroom] firing: refused orders");
            assertThat(mail.getMessageID()).contains(EVENT.id().toString());
            assertThat(mail.getContent())
                    .asString()
                    .contains(EVENT.alert().text(), EVENT.alert().url().toString());
            assertThatThrownBy(() -> new MailChannel(url, "node", "hunter", from, to).send(EVENT))
                    .hasMessageEndingWith("refused the user or the password");
        } finally {
            server.stop();
        }
    }
}
