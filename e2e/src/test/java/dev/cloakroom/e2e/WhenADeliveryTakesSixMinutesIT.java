package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.PlaceholderConsumer;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Six minutes is longer than the default transaction timeouts of Narayana and Artemis. */
@Tag("long")
class WhenADeliveryTakesSixMinutesIT {
    private static final Duration SIX_MINUTES = Duration.ofMinutes(6);

    @Test
    void itSucceedsOnItsFirstAttempt(@TempDir Path folder) throws Exception {
        try (LocalHttpReceiver partner = new LocalHttpReceiver(folder.resolve("partner"));
                NodeProcess node = NodeProcess.started(NodeProcess.BROKER + """
                        outlets:
                          slow: { type: http, url: "%s/{name}", filter: "TRUE" }
                          workers: { type: queue, ackTimeout: 20s, filter: "TRUE" }
                        """.formatted(partner.url()));
                PlaceholderConsumer unused = PlaceholderConsumer.start(node.broker(), "workers", arrival -> {
                    arrival.payload().skipNBytes(1);
                    Thread.sleep(SIX_MINUTES.toMillis());
                })) {
            partner.pausePerMib = Duration.ofSeconds(1);
            node.shell("head -c " + (SIX_MINUTES.toSeconds() << 20) + " /dev/urandom >slow")
                    .ok();
            Message sent = node.client.send("default", Parcel.of(node.home.resolve("slow")));

            assertThat(node.client.await(sent.id(), Duration.ofMinutes(10)).deliveries())
                    .extracting(Delivery::state, Delivery::attempts)
                    .containsExactly(tuple(State.DELIVERED, 1), tuple(State.DELIVERED, 1));
            assertThat(partner.requests).hasSize(1);
            assertThat(Files.mismatch(node.home.resolve("slow"), partner.folder.resolve("slow")))
                    .isEqualTo(-1);
            node.awaitEmptyStores();
        }
    }
}
