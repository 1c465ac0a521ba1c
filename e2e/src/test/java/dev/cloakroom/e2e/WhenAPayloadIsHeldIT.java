package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.CheckReport;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WhenAPayloadIsHeldIT {
    private static final byte[] BYTES = PackagedProduct.bytes(1_000_000);

    private static final List<String> SEARCHED_NAMES =
            List.of("ÜBERSICHT.csv", "Ma\u0308rz.pdf", "Müller GmbH", "Straße 1", "ΟΔΟΣ", "Отчёт", "100%_a", "Marz");

    private static NodeProcess node;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started("""
                inboxes:
                  disk: { store: disk, publish: false }
                  db: { store: db, publish: false }
                  paged: { publish: false }
                """);
        for (String name : SEARCHED_NAMES) {
            node.client.send(
                    "db", Parcel.of(InputStream.nullInputStream()).name(name).sender(name));
        }
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void itIsServedWholeOrInPart(String inbox) throws Exception {
        Message message = node.send(inbox, "a.html", BYTES);
        String path = "/v1/messages/" + message.id() + "/payload";
        HttpResponse<byte[]> whole = node.get(path, "Accept-Encoding", "gzip");

        assertThat(message.state()).isEqualTo(State.HELD);
        assertThat(whole.body()).isEqualTo(BYTES);
        assertThat(whole.headers().firstValue("Repr-Digest"))
                .hasValue("sha-256=:"
                        + Base64.getEncoder()
                                .encodeToString(
                                        MessageDigest.getInstance("SHA-256").digest(BYTES)) + ":");
        assertThat(whole.headers().firstValue("Content-Disposition").orElseThrow())
                .startsWith("attachment");
        assertThat(node.request("HEAD", path, new byte[0]).headers().firstValueAsLong("Content-Length"))
                .hasValue(BYTES.length);

        HttpResponse<byte[]> part = node.get(
                path,
                "Range",
                "bytes=8000-20000",
                "If-Range",
                whole.headers().firstValue("ETag").orElseThrow());
        assertThat(part.statusCode()).isEqualTo(206);
        assertThat(part.headers().firstValue("Content-Range")).hasValue("bytes 8000-20000/1000000");
        assertThat(part.body()).isEqualTo(Arrays.copyOfRange(BYTES, 8000, 20_001));
        assertThat(node.get(path, "Range", "bytes=-10").body())
                .isEqualTo(Arrays.copyOfRange(BYTES, 999_990, 1_000_000));
        assertThat(node.get(path, "Range", "bytes=999999-99999999999999999999").body())
                .hasSize(1);
        assertThat(node.get(path, "Range", "bytes=5-9", "If-Range", "\"other\"").statusCode())
                .isEqualTo(200);
        assertThat(NodeProcess.problem(node.get(path, "Range", "bytes=1000000-"))
                        .status())
                .isEqualTo(416);
    }

    @Test
    void theCommandsFindShowAndFetchIt() throws Exception {
        Files.write(node.home.resolve("@ré sumé"), BYTES);
        String id = node.shell("LC_ALL=C $CLOAKROOM send --inbox db --sender acme -p region=eu '@ré sumé'")
                .ok()
                .strip();

        assertThat(node.run("list", "--sender", "acme", "--state", "held").ok())
                .contains(id, "@ré sumé")
                .hasLineCount(2);
        assertThat(node.run("show", id).ok()).contains("held", "region=eu", "1000000 bytes");
        assertThat(Json.read(node.run("show", id, "--json").ok(), Message.class))
                .isEqualTo(node.client.message(UUID.fromString(id)));
        node.run("fetch", id, "-o", "copy").ok();
        assertThat(node.home.resolve("copy")).hasBinaryContent(BYTES);
        node.shell("$CLOAKROOM fetch $($CLOAKROOM send --inbox disk - <copy) | cmp - copy")
                .ok();
    }

    @Test
    void aCommandThatTalksToANodeLoadsNoneOfTheServer() throws Exception {
        String loaded = node.shell("JAVA_OPTS=-verbose:class $CLOAKROOM status").ok();

        assertThat(loaded)
                .contains("dev.cloakroom.client.Cloakroom")
                .doesNotContain("dev.cloakroom.server", "org.apache.camel", "com.arjuna", "org.postgresql");
    }

    @Test
    void pagesMissAndRepeatNothing() throws Exception {
        List<UUID> newestFirst = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            newestFirst.add(0, node.send("paged", "p", new byte[0]).id());
        }
        Query query = Query.all().inbox("paged").limit(2);
        List<Message> listed = new ArrayList<>();
        for (MessagePage page = node.client.messages(query); ; page = node.client.messages(query.after(page.next()))) {
            listed.addAll(page.items());
            if (page.next() == null) {
                break;
            }
        }
        assertThat(listed).extracting(Message::id).isEqualTo(newestFirst);
    }

    @ParameterizedTest
    @CsvSource({
        "GET, /v1/messages?limit=1001, bad-request",
        "GET, /v1/messages?state=stuck, bad-request",
        "GET, /v1/messages?sate=held, bad-request",
        "GET, /v1/messages?after=x, bad-request",
        "GET, /v1/messages?name=%00, bad-request",
        "GET, /v1/messages/x, not-found",
        "GET, /v1/messages/019b5c1e-0000-7000-8000-000000000001/payload, not-found",
        "GET, /v2, not-found",
        "DELETE, /v1/status, method-not-allowed"
    })
    void anInvalidRequestGetsAProblemResponse(String method, String path, String code) throws Exception {
        assertThat(NodeProcess.problem(node.request(method, path, new byte[0])).code())
                .isEqualTo(code);
    }

    @Test
    void damageIsFoundAndNeverServedAsGood() throws Exception {
        UUID changed = node.send("disk", "changed", BYTES).id();
        UUID removed = node.send("disk", "removed", BYTES).id();
        Path orphan = Files.write(node.data("staging/" + UUID.randomUUID()), BYTES);
        Files.write(node.data("staging/" + changed), new byte[BYTES.length]);
        Files.delete(node.data("staging/" + removed));

        assertThat(node.client.check(false).problems())
                .extracting(CheckReport.Finding::kind)
                .containsExactlyInAnyOrder("orphaned-bytes", "payload-missing");
        PackagedProduct.Result deep = node.run("check", "--deep");
        assertThat(deep.status()).isOne();
        assertThat(deep.out())
                .contains(
                        "payload-corrupt: The staged payload " + changed,
                        orphan.getFileName().toString());
        assertThatThrownBy(() -> node.get("/v1/messages/" + changed + "/payload"))
                .isInstanceOf(IOException.class);
        assertThat(NodeProcess.problem(node.get("/v1/messages/" + removed + "/payload"))
                        .code())
                .isEqualTo("payload-missing");
        assertThat(node.run("fetch", changed.toString(), "-o", "damaged").status())
                .isOne();
        assertThat(PackagedProduct.fileNames(node.home))
                .noneMatch(name -> name.equals("damaged") || name.endsWith(".part"));
    }

    @Test
    void aFailedCommandPrintsOneLine() throws Exception {
        assertThat(node.run("send", "absent"))
                .isEqualTo(new PackagedProduct.Result(1, "", "There is no such file or folder: absent\n"));
        assertThat(node.run("show", "12").status()).isEqualTo(2);
        assertThat(node.run("status", "--url", "http://127.0.0.1:" + NodeProcess.freePort())
                        .err())
                .startsWith("No Cloakroom answers")
                .hasLineCount(1);
    }

    /** The embedded database has the C locale, in which PostgreSQL folds the case of ASCII letters only. */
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
            HttpResponse<byte[]> response = node.get("/v1/messages?" + parameter + "=" + PercentEncoding.encode(part));

            assertThat(response.statusCode()).as(parameter).isEqualTo(200);
            assertThat(NodeProcess.json(response, MessagePage.class).items())
                    .as(parameter)
                    .extracting(Message::name)
                    .containsExactly(SEARCHED_NAMES.get(index));
        }
    }
}
