package dev.cloakroom.connectors.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** Pins the headers that receivers get. Changing one breaks existing installations. */
class DeliveryHeadersStoredNamesTest {
    @Test
    void headersOfHttpAndCamelOutlets() {
        assertThat(DeliveryHeaders.of(FixedAttempt.attempt()))
                .isEqualTo(Map.of(
                        "Content-Type",
                        "text/plain",
                        "Content-Disposition",
                        "attachment; filename=\"a.txt\"; filename*=UTF-8''a.txt",
                        "Repr-Digest",
                        "crc32c=:AAAAAA==:",
                        "Idempotency-Key",
                        FixedAttempt.DELIVERY_ID,
                        "Cloakroom-Message-Id",
                        FixedAttempt.MESSAGE_ID,
                        "traceparent",
                        FixedAttempt.TRACEPARENT));
    }
}
