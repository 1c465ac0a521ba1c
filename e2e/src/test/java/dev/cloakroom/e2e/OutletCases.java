package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The end-to-end tests that every type of outlet must pass. Each outlet has an inbox with the same name, and suspends a
 * delivery after two attempts.
 */
abstract class OutletCases {
    static final byte[] BYTES = PackagedProduct.bytes(3_000_000);

    final NodeProcess node;
    final String outlet;
    final Path destinationFolder;

    OutletCases(NodeProcess node, String outlet, Path arrivals) {
        this.node = node;
        this.outlet = outlet;
        this.destinationFolder = arrivals;
    }

    /** Makes the destination fail temporarily, and returns the expected error code. */
    abstract String breakDestination() throws Exception;

    abstract void restoreDestination() throws Exception;

    @AfterEach
    void nothingStaysStaged() throws IOException {
        node.client.resume(outlet);
        node.client.terminateAll(Selection.all());
        node.awaitEmptyStores();
    }

    @ParameterizedTest
    @CsvSource({"empty, 0", "one, 1", "'報告 50% ${env:HOME} {{x}} a+b&c=d?e#f.pdf', 3000000"})
    void everyByteArrivesUnderItsName(String name, int size) throws Exception {
        assertThat(node.awaitDelivery(node.send(outlet, name, PackagedProduct.bytes(size))))
                .extracting(Delivery::state, Delivery::attempts, Delivery::error)
                .containsExactly(State.DELIVERED, 1, null);
        assertThat(destinationFolder.resolve(name)).hasBinaryContent(PackagedProduct.bytes(size));
    }

    @Test
    void aPayloadOfManyBlocksIsDelivered() throws Exception {
        assertDelivers(20L << 20);
    }

    @Test
    @Tag("long")
    void aGibibyteIsDelivered() throws Exception {
        assertDelivers(1L << 30);
    }

    @Test
    void nothingIsLostWhileTheDestinationIsDown() throws Exception {
        String code = breakDestination();
        Message message = node.send(outlet, "patient", BYTES);
        Delivery suspended = node.awaitDelivery(message);
        restoreDestination();

        assertThat(suspended).extracting(Delivery::state, Delivery::attempts).containsExactly(State.SUSPENDED, 2);
        assertThat(suspended.error().code()).isEqualTo(code);
        assertThat(node.awaitDelivery(node.client.retry(message.id(), Selection.all())))
                .extracting(Delivery::id, Delivery::state, Delivery::attempts)
                .containsExactly(suspended.id(), State.DELIVERED, 3);
        assertThat(destinationFolder.resolve("patient")).hasBinaryContent(BYTES);
    }

    @Test
    void aDamagedPayloadIsSuspendedAndBlocksNoOther() throws Exception {
        node.client.pause(outlet);
        Map<Message, String> codes = Map.of(
                sendAndDamage("changed", new byte[BYTES.length]), "payload-corrupt",
                sendAndDamage("shortened", Arrays.copyOf(BYTES, 2_000_000)), "payload-corrupt",
                sendAndDamage("removed", null), "payload-missing");
        Message behind = node.send(outlet, "behind", BYTES);
        node.client.resume(outlet);

        assertThat(node.awaitDelivery(behind).state()).isEqualTo(State.DELIVERED);
        for (Map.Entry<Message, String> damaged : codes.entrySet()) {
            Delivery delivery = node.awaitDelivery(damaged.getKey());
            assertThat(delivery).extracting(Delivery::state, Delivery::attempts).containsExactly(State.SUSPENDED, 1);
            assertThat(delivery.error().code()).isEqualTo(damaged.getValue());
        }
        assertThat(PackagedProduct.fileNames(destinationFolder))
                .doesNotContain("changed", "shortened", "removed")
                .noneMatch(name -> name.endsWith(".part"));
    }

    void assertStalls(Message message) throws IOException {
        assertThat(node.awaitDelivery(message).error())
                .asString()
                .contains("io-error", "stalled, and was ended after 2.0 s");
    }

    private Message sendAndDamage(String name, byte[] replacement) throws IOException {
        Message message = node.send(outlet, name, BYTES);
        Path staged = node.data("staging/" + message.id());
        Files.delete(staged);
        if (replacement != null) {
            Files.write(staged, replacement);
        }
        return message;
    }

    private void assertDelivers(long size) throws Exception {
        node.shell("head -c " + size + " /dev/urandom >big").ok();
        Path big = node.home.resolve("big");
        Message message =
                node.client.await(node.client.send(outlet, Parcel.of(big)).id(), Duration.ofMinutes(10));

        assertThat(node.awaitDelivery(message))
                .extracting(Delivery::state, Delivery::error)
                .containsExactly(State.DELIVERED, null);
        assertThat(Files.mismatch(big, destinationFolder.resolve("big"))).isEqualTo(-1);
        Files.delete(big);
        Files.delete(destinationFolder.resolve("big"));
    }
}
