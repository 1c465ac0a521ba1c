package dev.cloakroom.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Placeholder;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlaceholderConsumerTest {
    private static final byte[] BYTES = StubNode.bytes(100_000);
    private static final StubNode.Responder PAYLOAD = StubNode.body(200, "application/octet-stream", BYTES);

    @RegisterExtension
    final StubNode node = new StubNode();

    private final StubBroker broker = new StubBroker();
    private final List<Arrival> handled = new CopyOnWriteArrayList<>();

    @BeforeEach
    void acceptEverything() {
        node.otherwise(StubNode.status(200));
    }

    @Test
    void theHandlerGetsThePayloadAndThePropertiesAndThenTheAckIsSent() throws Exception {
        node.next(StubNode.status(200), PAYLOAD);
        ByteArrayOutputStream received = new ByteArrayOutputStream();

        assertThat(consume(arrival -> {
                    handled.add(arrival);
                    arrival.payload().transferTo(received);
                }))
                .isEqualTo("acknowledged");

        assertThat(received.toByteArray()).isEqualTo(BYTES);
        assertThat(handled.get(0).properties()).isEqualTo(Map.of("region", "eu"));
        assertThat(node.lines()).containsExactly("HEAD /payload", "GET /payload", "POST /ack");
    }

    @Test
    void theHandlersNackIsSentToTheNode() throws Exception {
        consume(arrival -> {
            throw new Nack("no-such-region", DeliveryError.Category.PERMANENT, "Add it.");
        });

        assertThat(nack()).isEqualTo(new DeliveryError("no-such-region", DeliveryError.Category.PERMANENT, "Add it."));
    }

    @Test
    void theConsumerSurvivesAnErrorInItsHandler() throws Exception {
        try (PlaceholderConsumer unused = PlaceholderConsumer.start(broker.connections(), "orders", arrival -> {
            throw new StackOverflowError();
        })) {
            for (int count = 1; count <= 2; count++) {
                assertThat(broker.deliver(placeholder(60_000))).isEqualTo("acknowledged");
                assertThat(node.requests).hasSize(2 * count);
                assertThat(nack())
                        .extracting(DeliveryError::code, DeliveryError::category)
                        .containsExactly("consumer-error", DeliveryError.Category.TRANSIENT);
            }
        }
    }

    @Test
    void aCorruptPayloadGetsANackEvenIfTheHandlerReadsOnlyItsStart() throws Exception {
        node.next(StubNode.status(200), StubNode.body(200, "application/octet-stream", new byte[BYTES.length]));

        consume(arrival -> arrival.payload().skipNBytes(10));

        assertThat(nack().description()).contains("does not match its checksum");
    }

    @Test
    void thePlaceholderOfASettledDeliveryIsSkipped() throws Exception {
        node.next(StubNode.status(410));

        assertThat(consume(handled::add)).isEqualTo("acknowledged");
        assertThat(handled).isEmpty();
        assertThat(node.lines()).containsExactly("HEAD /payload");
    }

    @Test
    void aPlaceholderIsKeptIfAnotherServerRespondsInPlaceOfTheNode() throws Exception {
        node.otherwise(StubNode.status(404));

        assertThat(consume(handled::add)).isEqualTo("kept");
        assertThat(handled).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "PAYLOAD_MISSING, Missing., acknowledged",
        "PAYLOAD_CORRUPT, Corrupt., acknowledged",
        "NOT_FOUND, There is no message ID., acknowledged",
        "NOT_FOUND, There is no such path., kept",
        "INTERNAL_ERROR, A bug., kept",
        "FORBIDDEN, Not yours., kept"
    })
    void aPlaceholderIsDroppedOnlyIfTheNodeHasNoUsablePayload(ErrorCode code, String detail, String outcome)
            throws Exception {
        node.next(StubNode.status(code.status()), StubNode.problem(code, detail.replace("ID", StubNode.ID.toString())));

        assertThat(consume(handled::add)).isEqualTo(outcome);
        assertThat(handled).isEmpty();
    }

    @Test
    void aMessageThatIsNotAPlaceholderIsKept() throws Exception {
        try (PlaceholderConsumer unused = PlaceholderConsumer.start(broker.connections(), "orders", handled::add)) {
            assertThat(broker.deliver("{\"type\": \"other\"}")).isEqualTo("kept");
        }
    }

    @Test
    void theAttemptIsKeptAliveWhileTheHandlerWorksAndTheAckIsRetried() throws Exception {
        CountDownLatch heads = new CountDownLatch(3);
        AtomicInteger acks = new AtomicInteger();
        node.otherwise((request, exchange) -> {
            heads.countDown();
            boolean isDown = request.url().equals("/ack") && acks.incrementAndGet() < 3;
            (isDown ? StubNode.problem(ErrorCode.UNAVAILABLE) : StubNode.status(200)).respond(request, exchange);
        });
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        try {
            new PlaceholderProcessor(placeholder(3), node.client()::endpoint, node.clock)
                    .run(
                            Map.of(),
                            arrival -> assertThat(heads.await(60, TimeUnit.SECONDS))
                                    .isTrue(),
                            timer);
        } finally {
            timer.shutdownNow();
        }

        assertThat(acks).hasValue(3);
    }

    /** Runs a consumer for one placeholder, and returns what becomes of it on the broker. */
    private String consume(PlaceholderConsumer.Handler handler) throws Exception {
        try (PlaceholderConsumer unused = PlaceholderConsumer.start(broker.connections(), "orders", handler)) {
            return broker.deliver(placeholder(60_000));
        }
    }

    private DeliveryError nack() {
        assertThat(node.last().line()).isEqualTo("POST /nack");
        return Json.read(node.last().text(), DeliveryError.class);
    }

    private String placeholder(long ackTimeoutMillis) {
        return Json.write(Map.of(
                "type",
                Placeholder.TYPE,
                "messageid",
                StubNode.ID,
                "size",
                BYTES.length,
                "crc32c",
                StubNode.crc32c(BYTES),
                "dataref",
                node.url("/payload"),
                "ackurl",
                node.url("/ack"),
                "nackurl",
                node.url("/nack"),
                "acktimeoutms",
                ackTimeoutMillis));
    }
}
