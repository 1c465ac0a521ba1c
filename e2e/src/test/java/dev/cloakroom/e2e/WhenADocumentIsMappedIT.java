package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HexFormat;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WhenADocumentIsMappedIT {
    private static final String ORDER = "<order id='7'><note>" + "größe &amp; more ".repeat(20) + "</note></order>\n";

    private static NodeProcess node;

    @BeforeAll
    static void start() throws Exception {
        node = new NodeProcess("""
                inboxes:
                  disk: { map: { xslt: orders.xsl, each: order } }
                  db: { store: db, map: { xslt: orders.xsl, each: order } }
                  whole: { map: { xslt: orders.xsl } }
                """);
        Files.writeString(node.home.resolve("orders.xsl"), """
                <xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
                  <xsl:template match="order"><sale n="{@id}"/></xsl:template>
                </xsl:stylesheet>""");
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @AfterEach
    void noByteIsLeft() {
        node.awaitEmptyStores();
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void theResultIsThePayloadAndTheKeyAndDigestAreTheSenders(String inbox) throws Exception {
        byte[] document = ("<orders>" + ORDER + "</orders>").getBytes(UTF_8);
        byte[] result = "<?xml version=\"1.0\" encoding=\"UTF-8\"?><orders><sale n=\"7\"/>\n</orders>".getBytes(UTF_8);
        Message message = TusUpload.of(
                        node,
                        inbox,
                        inbox,
                        document.length,
                        "Idempotency-Key",
                        "k",
                        "Repr-Digest",
                        PackagedProduct.sha256Field(document))
                .append(document, 0, 20)
                .append(document, 20, document.length)
                .awaitDelivered();

        assertThat(node.data("out/" + inbox)).hasBinaryContent(result);
        assertThat(message)
                .extracting(Message::size, Message::sha256, Message::contentType)
                .containsExactly(
                        (long) result.length,
                        HexFormat.of().formatHex(PackagedProduct.digest("SHA-256", result)),
                        "application/xml");
        assertThat(node.request("PUT", "/v1/inboxes/" + inbox + "/again", document, "Idempotency-Key", "k")
                        .statusCode())
                .isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10_000})
    void aBrokenOneIsRefusedWithItsLine(int orders) throws Exception {
        byte[] document = ("<orders>" + ORDER.repeat(orders) + "<order></orders>").getBytes(UTF_8);

        assertThatThrownBy(() -> node.send("db", "broken", document))
                .hasMessageContaining("at line " + (orders + 1))
                .matches(refusal -> ((ProblemException) refusal).is(ErrorCode.MAP_FAILED));
        assertThat(node.messagesNamed("broken")).isEmpty();
    }

    @Test
    @Tag("long")
    void theDensestDocumentsOfTheLargestSizeFitTheHeapTogether() throws Exception {
        byte[] document = ("<r>" + "<a>x<b/>€</a>€".repeat(124_999) + "<order/></r>").getBytes(UTF_8);
        Callable<Message> upload = () -> node.awaitSettled(node.send("whole", "dense", document));

        assertThat(PackagedProduct.inParallel(4, Collections.nCopies(4, upload)))
                .extracting(Message::state)
                .containsOnly(State.DELIVERED);
        assertThatThrownBy(
                        () -> node.send("whole", "denser", ("<r>" + "<a/>x".repeat(800_000) + "</r>").getBytes(UTF_8)))
                .hasMessageContaining("250000 elements");
    }

    @Test
    @Tag("long")
    void oneOfAGiBIsMapped() throws Exception {
        long size = 1L << 30;
        byte[] order = ORDER.getBytes(UTF_8);
        long count = size / order.length + 1;
        Path file = node.home.resolve("large-" + size);
        try (OutputStream document = new BufferedOutputStream(Files.newOutputStream(file))) {
            document.write("<orders>\n".getBytes(UTF_8));
            for (long i = 0; i < count; i++) {
                document.write(order);
            }
            document.write("</orders>".getBytes(UTF_8));
        }
        Message message = node.awaitSettled(Cloakroom.at(node.url("")).send("disk", Parcel.of(file)));

        try (Stream<String> lines = Files.lines(node.data("out/" + message.name()))) {
            assertThat(lines.filter("<sale n=\"7\"/>"::equals).count()).isEqualTo(count);
        }
    }
}
