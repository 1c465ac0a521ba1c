package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.ReferenceClient;
import dev.cloakroom.protocol.NewReference;
import dev.cloakroom.protocol.Reference;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Halts the node at each step of the commit that adds a JMS body and its reference. The client repeats the call. */
@Tag("long")
class WhenTheNodeHaltsInAReferenceIT {
    private static final byte[] BODY = PackagedProduct.bytes(300_000);

    private static NodeProcess node;

    @BeforeAll
    static void start() throws Exception {
        node = new NodeProcess("inboxes: { jms: { publish: false } }");
        CrashPoint.install(node);
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "before prepare folder",
                "after prepare folder",
                "after prepare database",
                "after log",
                "after commit folder",
                "after commit database"
            })
    void thereIsOneReferenceWithItsWholePayload(String step) throws Exception {
        ReferenceClient references =
                node.client.withPatience(Duration.ofMinutes(2)).references();
        UUID id = UUID.randomUUID();
        CrashPoint.arm(node, "client " + step);
        FutureTask<Reference> add = new FutureTask<>(() -> references.add(
                id,
                "jms",
                Parcel.of(new ByteArrayInputStream(BODY)),
                new NewReference("orders", null, false, false, null)));
        new Thread(add).start();

        assertThat(node.awaitExit()).isEqualTo(CrashTrigger.STATUS);
        node.start();

        Reference added = add.get();
        assertThat(references.list(false)).extracting(Reference::id).containsExactly(id);
        UUID receipt = UUID.randomUUID();
        references.receive(id, receipt);
        try (InputStream body = references.payload(added)) {
            assertThat(body).hasBinaryContent(BODY);
        }
        references.release(id, receipt, Duration.ZERO, null);
        node.awaitEmptyStores();
        assertThat(node.client.unsettledTransactions()).isEmpty();
    }
}
