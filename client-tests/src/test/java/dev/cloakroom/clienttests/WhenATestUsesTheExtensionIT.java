package dev.cloakroom.clienttests;

import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.PlaceholderConsumer;
import dev.cloakroom.junit.CloakroomExtension;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("long")
class WhenATestUsesTheExtensionIT {
    private static Path home;
    private static List<ProcessHandle> processes;

    @RegisterExtension
    final CloakroomExtension node = new CloakroomExtension(
            "outlets: { out: { type: folder, path: out, filter: 'TRUE' }, workers: { type: queue, filter: 'TRUE' } }");

    @Test
    void itGetsANodeWithABrokerAndFoldersThatSurviveARestart(Cloakroom client) throws Exception {
        Message message = client.send(
                "default", Parcel.of(new ByteArrayInputStream(bytes(9))).name("a"));
        node.stop();
        assertThatThrownBy(client.withPatience(Duration.ZERO)::requireReady).isInstanceOf(IOException.class);
        node.start();

        try (ActiveMQConnectionFactory broker = new ActiveMQConnectionFactory(node.brokerUrl());
                PlaceholderConsumer unused = PlaceholderConsumer.start(broker, "workers", arrival -> {})) {
            assertThat(client.await(message.id(), Duration.ofMinutes(1)).state())
                    .isEqualTo(State.DELIVERED);
        }
        assertThat(node.folder("out").resolve("a")).hasBinaryContent(bytes(9));
        home = node.folder("");
        long postgres = Long.parseLong(Files.readAllLines(home.resolve("cloakroom-data/postgres/data/postmaster.pid"))
                .get(0));
        processes = Stream.concat(
                        ProcessHandle.of(postgres).stream(),
                        ProcessHandle.current().children())
                .toList();
    }

    @AfterAll
    static void theNodeIsRemoved() {
        assertThat(home).doesNotExist();
        assertThat(processes)
                .hasSize(2)
                .allMatch(process -> process.info().command().isEmpty());
    }
}
