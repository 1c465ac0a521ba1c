package dev.cloakroom.clienttests;

import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.NODE;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.as;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.bytes;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.secret;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.PolledDelivery;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Placeholder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Consuming a queue outlet by HTTP long polling. */
abstract class PollingCases {
    private static final Duration WAIT = Duration.ofMinutes(1);

    @Test
    void eachPlaceholderGoesToOneCaller() throws Exception {
        List<UUID> received = new CopyOnWriteArrayList<>();
        List<UUID> sent = new ArrayList<>();
        ExecutorService threads = Executors.newCachedThreadPool();
        Callable<Void> caller = () -> {
            while (received.size() < 30) {
                Optional<PolledDelivery> next = as("consumer").next("workers", Duration.ofMillis(200));
                if (next.isPresent()) {
                    try (PolledDelivery delivery = next.get()) {
                        assertThat(delivery.openPayload())
                                .hasBinaryContent(bytes(
                                        Integer.parseInt(delivery.properties().get("size"))));
                        received.add(delivery.placeholder().messageid());
                        delivery.ack();
                    }
                }
            }
            return null;
        };
        List<Future<Void>> callers =
                Stream.generate(() -> threads.submit(caller)).limit(4).toList();

        for (int size = 0; size < 30; size++) {
            sent.add(send(size).id());
        }

        for (Future<Void> one : callers) {
            one.get(2, TimeUnit.MINUTES);
        }
        threads.shutdown();
        assertThat(received).containsExactlyInAnyOrderElementsOf(sent);
    }

    @Test
    void thePlaceholderOfATerminatedDeliveryIsSkipped() throws Exception {
        as("admin").terminate(send(1).id(), Selection.all());
        Message second = send(2);

        try (PolledDelivery delivery = as("consumer").next("workers", WAIT).orElseThrow()) {
            assertThat(delivery.placeholder().messageid()).isEqualTo(second.id());
            delivery.ack();
        }
        assertThat(as("consumer").next("workers", Duration.ZERO)).isEmpty();
    }

    @Test
    void aCallerCanShortenTheAckTimeout() throws Exception {
        Message message = send(1);
        HttpClient http = HttpClient.newHttpClient();
        HttpRequest.Builder request = HttpRequest.newBuilder().header("Authorization", "Bearer " + secret("consumer"));
        Placeholder first = Json.read(
                http.send(
                                request.copy()
                                        .uri(NODE.url().resolve("/v1/outlets/workers/next?wait=1m&ackTimeout=1s"))
                                        .POST(BodyPublishers.noBody())
                                        .build(),
                                BodyHandlers.ofString())
                        .body(),
                Placeholder.class);
        assertThat(http.send(request.uri(first.dataref()).build(), BodyHandlers.ofByteArray())
                        .body())
                .isEqualTo(bytes(1));

        try (PolledDelivery second = as("consumer").next("workers", WAIT).orElseThrow()) {
            assertThat(second.placeholder().attempt()).isEqualTo(2);
            assertThat(as("admin")
                            .message(message.id())
                            .deliveries()
                            .get(0)
                            .error()
                            .code())
                    .isEqualTo("ack-timeout");
            second.ack();
        }
    }

    @Test
    void aCallerThatHasDisconnectedGetsNoPlaceholder() throws Exception {
        try (Socket caller =
                new Socket(InetAddress.getLoopbackAddress(), NODE.url().getPort())) {
            caller.setSoTimeout(60_000);
            caller.getOutputStream()
                    .write(
                            ("POST /v1/outlets/workers/next?wait=5m HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\nAuthorization: Bearer "
                                            + secret("consumer") + "\r\n\r\n{}")
                                    .getBytes(UTF_8));
            caller.shutdownOutput();
            send(1);
            assertThat(caller.getInputStream().readAllBytes()).isEmpty();
        }

        try (PolledDelivery delivery = as("consumer").next("workers", WAIT).orElseThrow()) {
            assertThat(delivery.placeholder().attempt()).isOne();
            delivery.ack();
        }
    }

    @Test
    void anUnknownOutletIsNamed() {
        assertThatThrownBy(() -> as("admin").next("nowhere", WAIT)).hasMessageContaining("The outlets are: workers");
    }

    private static Message send(int size) throws IOException {
        return as("producer")
                .send(
                        "work",
                        Parcel.of(new ByteArrayInputStream(bytes(size))).property("size", Integer.toString(size)));
    }
}
