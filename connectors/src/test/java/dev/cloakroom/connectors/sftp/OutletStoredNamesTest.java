package dev.cloakroom.connectors.sftp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.connectors.camel.outlet.CamelOutlet;
import dev.cloakroom.connectors.common.DeliveryHeaders;
import dev.cloakroom.routes.policy.ConsumerTimeouts;
import dev.cloakroom.routes.send.PlaceholderFactory;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins the names that outlets send to receivers or leave on servers. Changing one breaks existing installations. */
class OutletStoredNamesTest {
    private static final String MESSAGE_ID = "019b5c1e-0000-7000-8000-000000000001";
    private static final String DELIVERY_ID = "019b5c1e-0000-7000-8000-000000000002";
    private static final String ATTEMPT_ID = MESSAGE_ID + "." + DELIVERY_ID + ".3";
    private static final String TRACEPARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    private static final PlaceholderFactory PLACEHOLDERS =
            new PlaceholderFactory(URI.create("http://127.0.0.1:8750"), ConsumerTimeouts.DEFAULT, Clock.systemUTC());

    @TempDir
    Path folder;

    @Test
    void temporaryFileNamesOnSftpServers() {
        SftpTempFiles tempFiles = new SftpTempFiles("owner");
        String name = tempFiles.reserve();
        tempFiles.release(name, false);

        assertThat(name).matches("\\.cloakroom\\.owner\\.\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\.part");
    }

    @Test
    void headersOfHttpAndCamelOutlets() {
        assertThat(DeliveryHeaders.of(attempt()))
                .isEqualTo(Map.of(
                        "Content-Type",
                        "text/plain",
                        "Content-Disposition",
                        "attachment; filename=\"a.txt\"; filename*=UTF-8''a.txt",
                        "Repr-Digest",
                        "crc32c=:AAAAAA==:",
                        "Idempotency-Key",
                        DELIVERY_ID,
                        "Cloakroom-Message-Id",
                        MESSAGE_ID,
                        "traceparent",
                        TRACEPARENT));
    }

    @Test
    void camelHeadersWithAPayload() throws DeliveryException {
        sendToFileNamedBy(null, "Idempotency-Key", "CamelFileLength", "Content-Length", "CamelFileName");

        assertThat(folder.resolve(DELIVERY_ID + "/5/5/a.txt")).hasContent("hello");
    }

    @Test
    void camelHeadersWithAPlaceholder() throws DeliveryException {
        sendToFileNamedBy(PLACEHOLDERS, "Idempotency-Key", "Content-Type", "CamelFileName");

        assertThat(folder.resolve(ATTEMPT_ID + "/application/cloudevents+json/" + ATTEMPT_ID + ".json"))
                .isRegularFile();
    }

    @Test
    void pathsInPlaceholders() {
        String attemptUrl = "http://127.0.0.1:8750/v1/attempts/" + ATTEMPT_ID;

        assertThat(PLACEHOLDERS.json(attempt()))
                .contains(
                        "\"source\":\"/v1/inboxes/orders\"",
                        "\"dataref\":\"" + attemptUrl + "/payload\"",
                        "\"ackurl\":\"" + attemptUrl + "/ack\"",
                        "\"nackurl\":\"" + attemptUrl + "/nack\"");
    }

    /** Delivers to a file whose path consists of the values of these headers. */
    private void sendToFileNamedBy(@Nullable PlaceholderFactory placeholders, String... headers)
            throws DeliveryException {
        String fileName =
                Stream.of(headers).map(name -> "${header." + name + "}").collect(Collectors.joining("/"));
        CamelUri uri = CamelUri.forProducer("file:" + folder + "?fileName=RAW(" + fileName + ")");
        try (CamelOutlet outlet = new CamelOutlet(uri, Duration.ofMinutes(1), placeholders)) {
            outlet.send(attempt(), new Outlet.Payload() {
                @Override
                public InputStream open() {
                    return new ByteArrayInputStream("hello".getBytes(UTF_8));
                }

                @Override
                public Optional<Path> fileToHandOver() {
                    return Optional.empty();
                }
            });
        }
    }

    private static Attempt attempt() {
        UUID id = UUID.fromString(MESSAGE_ID);
        MessageMetadata message = new MessageMetadata(
                id,
                "orders",
                "a.txt",
                null,
                5,
                null,
                "00000000",
                "text/plain",
                Map.of(),
                id,
                Instant.EPOCH,
                TRACEPARENT);
        return new Attempt(
                new AttemptId(id, UUID.fromString(DELIVERY_ID), 3),
                "out",
                message,
                0,
                0,
                null,
                Instant.EPOCH,
                "disk",
                true);
    }
}
