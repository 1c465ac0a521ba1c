package org.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.junit.CloakroomExtension;
import dev.cloakroom.protocol.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExportTest {
    @RegisterExtension
    static final CloakroomExtension NODE = new CloakroomExtension("""
            inboxes: { orders: {} }
            outlets: { archive: { type: folder, path: archive } }
            """);

    @Test
    void anOrderReachesTheArchive() throws Exception {
        Path order = Files.writeString(NODE.folder("work").resolve("order.csv"), "17,acme");

        Message message = NODE.client().send("orders", Parcel.of(order));
        NODE.client().await(message.id(), Duration.ofMinutes(1));

        assertEquals("17,acme", Files.readString(NODE.folder("archive").resolve("order.csv")));
    }
}
