package dev.cloakroom.server.alert;

import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.EmptyWebhookSecretException;
import com.standardwebhooks.exceptions.WebhookSigningException;
import dev.cloakroom.engine.settings.AlertChannel;
import dev.cloakroom.protocol.Alert;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.sql.alert.AlertDao;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Posts each alert as a CloudEvent, signed as the Standard Webhooks specification says. */
public final class WebhookChannel implements AlertChannel {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final URI url;
    private final byte @Nullable [] key;

    /** Holds the client, so that only a node that sends a webhook starts its thread. */
    private static final class Shared {
        static final HttpClient CLIENT = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(TIMEOUT)
                .build();
    }

    /** {@code text} is an extension attribute, which is what Slack and Teams show. */
    record AlertCloudEvent(
            String specversion,
            String type,
            String source,
            UUID id,
            Instant time,
            String subject,
            String datacontenttype,
            String text,
            Alert data) {}

    /** The URL may be a secret. Without a key, requests are not signed. */
    public WebhookChannel(URI url, byte @Nullable [] key) {
        this.url = url;
        this.key = key;
    }

    @Override
    public void send(AlertDao.AlertEvent event) throws IOException {
        String server = "The webhook at " + url.getHost();
        int status;
        HttpRequest request = request(event);
        try {
            HttpResponse<InputStream> response = Shared.CLIENT.send(request, HttpResponse.BodyHandlers.ofInputStream());
            response.body().close();
            status = response.statusCode();
        } catch (IOException e) {
            // A failure's own text may quote the response, which may repeat the URL.
            throw new IOException(
                    server
                            + (e instanceof HttpTimeoutException
                                    ? " has not answered in " + TIMEOUT.toSeconds() + " s"
                                    : e instanceof SSLException
                                            ? " cannot be reached over TLS: " + Failures.describe(e)
                                            : " cannot be reached"),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The node is stopping");
        }
        if (status / 100 != 2) {
            throw new IOException(server + " answered " + status);
        }
    }

    private HttpRequest request(AlertDao.AlertEvent event) throws IOException {
        Alert alert = event.alert();
        String body = Json.write(new AlertCloudEvent(
                "1.0",
                Alert.TYPE,
                "/v1/alerts",
                event.id(),
                event.time(),
                alert.subject(),
                "application/json",
                escapeForChat(alert.text()) + " " + alert.url(),
                alert));
        // A receiver rejects an old timestamp as a replay, so each try has its own.
        long timestamp = Instant.now().getEpochSecond();
        HttpRequest.Builder request = HttpRequest.newBuilder(url)
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json")
                .header("User-Agent", "Cloakroom")
                .header("webhook-id", event.id().toString())
                .header("webhook-timestamp", Long.toString(timestamp))
                .POST(HttpRequest.BodyPublishers.ofString(body));
        if (key != null) {
            try {
                request.header(
                        "webhook-signature", new Webhook(key).sign(event.id().toString(), timestamp, body));
            } catch (EmptyWebhookSecretException | WebhookSigningException e) {
                throw new IOException("The request cannot be signed", e);
            }
        }
        return request.build();
    }

    /** The text quotes file names and partners' answers, which must not become mentions or links with a false label. */
    private static String escapeForChat(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("](", "] (");
    }
}
