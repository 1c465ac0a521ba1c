package dev.cloakroom.connectors.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.connectors.common.FixedAttempt;
import dev.cloakroom.contracts.TestOutletContext;
import dev.cloakroom.contracts.TestPayload;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.outlet.Payload;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueOutletTest {
    @ParameterizedTest
    @CsvSource({"workers, workers", ", out"})
    void theQueueHasTheOutletsNameUnlessItIsSet(@Nullable String setting, String queue) throws Exception {
        OutletDefinition definition = new QueueOutletDefinition(setting, false);

        assertThat(definition.awaitsAck()).isTrue();
        assertThat(definition.consumerQueue("out")).contains(queue);
        try (Outlet outlet = definition.open(new TestOutletContext())) {
            assertThat(outlet.send(FixedAttempt.attempt(), FixedAttempt.payload()))
                    .isEqualTo(new Outlet.Forwarded(queue));
        }
    }

    @Test
    void aMissingPayloadIsNotForwarded() {
        DeliveryException missing = DeliveryException.permanent("payload-missing", "The payload is not in its store.");
        Payload payload = new TestPayload(new byte[0]) {
            @Override
            public InputStream open() throws DeliveryException {
                throw missing;
            }
        };

        assertThatThrownBy(() -> new QueueOutlet("workers").send(FixedAttempt.attempt(), payload))
                .isSameAs(missing);
    }
}
