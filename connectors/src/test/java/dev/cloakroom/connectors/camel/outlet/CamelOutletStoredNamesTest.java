package dev.cloakroom.connectors.camel.outlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.connectors.common.FixedAttempt;
import dev.cloakroom.contracts.TestOutletContext;
import dev.cloakroom.spi.outlet.Outlet;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins the headers that a Camel producer gets. Changing one breaks existing installations. */
class CamelOutletStoredNamesTest {
    private static final String ATTEMPT_ID = FixedAttempt.MESSAGE_ID + "." + FixedAttempt.DELIVERY_ID + ".3";

    @TempDir
    Path folder;

    @Test
    void headersWithAPayload() throws Exception {
        sendToFileNamedBy(false, "Idempotency-Key", "CamelFileLength", "Content-Length", "CamelFileName");

        assertThat(folder.resolve(FixedAttempt.DELIVERY_ID + "/5/5/a.txt")).hasContent("hello");
    }

    @Test
    void headersWithAPlaceholder() throws Exception {
        Outlet.Result result = sendToFileNamedBy(true, "Idempotency-Key", "Content-Type", "CamelFileName");

        assertThat(result).isEqualTo(new Outlet.Forwarded(null));
        assertThat(folder.resolve(ATTEMPT_ID + "/application/cloudevents+json/" + ATTEMPT_ID + ".json"))
                .hasContent(FixedAttempt.payload().placeholder());
    }

    /** Delivers to a file whose path consists of the values of these headers. */
    private Outlet.Result sendToFileNamedBy(boolean sendsPlaceholders, String... headers) throws Exception {
        String fileName =
                Stream.of(headers).map(name -> "${header." + name + "}").collect(Collectors.joining("/"));
        CamelUri uri = CamelUri.forProducer("file:" + folder + "?fileName=RAW(" + fileName + ")");
        try (Outlet outlet = new CamelOutletDefinition(uri, Duration.ofMinutes(1), sendsPlaceholders)
                .open(new TestOutletContext())) {
            return outlet.send(FixedAttempt.attempt(), FixedAttempt.payload());
        }
    }
}
