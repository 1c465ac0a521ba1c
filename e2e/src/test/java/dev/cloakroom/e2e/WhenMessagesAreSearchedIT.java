package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.protocol.PercentEncoding;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The embedded database has the C locale, in which PostgreSQL knows the case of ASCII letters only. */
class WhenMessagesAreSearchedIT {
    private static final List<String> TEXTS =
            List.of("ÜBERSICHT.csv", "Ma\u0308rz.pdf", "Müller GmbH", "Straße 1", "ΟΔΟΣ", "Отчёт", "100%_a", "Marz");

    private static NodeProcess node;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started("inboxes: { default: { publish: false } }");
        for (String text : TEXTS) {
            node.client.send(
                    "default",
                    Parcel.of(InputStream.nullInputStream()).name(text).sender(text));
        }
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @ParameterizedTest
    @CsvSource({
        "übersicht, 0",
        "u\u0308bers, 0",
        "März, 1",
        "MÄRZ, 1",
        "Müller, 2",
        "STRASSE, 3",
        "straße, 3",
        "οδος, 4",
        "ОТЧЁТ, 5",
        "%_, 6",
        "marz, 7"
    })
    void aPartOfANameOrASenderIsFoundHoweverItIsWritten(String part, int index) throws Exception {
        for (String parameter : List.of("nameContains", "senderContains")) {
            HttpResponse<byte[]> answer = node.get("/v1/messages?" + parameter + "=" + PercentEncoding.encode(part));

            assertThat(answer.statusCode()).as(parameter).isEqualTo(200);
            assertThat(NodeProcess.json(answer, MessagePage.class).items())
                    .as(parameter)
                    .extracting(Message::name)
                    .containsExactly(TEXTS.get(index));
        }
    }
}
