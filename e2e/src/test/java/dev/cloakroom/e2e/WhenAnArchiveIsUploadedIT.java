package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An upload that becomes several messages, by each way in. */
class WhenAnArchiveIsUploadedIT {
    private static NodeProcess node;

    @BeforeAll
    static void start() throws Exception {
        PackagedProduct.requireProgram("zip");
        node = new NodeProcess("""
                stores: { disk: { type: folder, path: staging }, db: { type: postgres } }
                inboxes:
                  default:
                    steps: &steps
                      - { type: unzip, when: "name LIKE '%.zip'" }
                      - { type: gunzip, when: "name LIKE '%.gz'" }
                      - { type: promote, json: { customer: /customer } }
                    watch: { path: in, settle: 100ms }
                  db: { store: db, steps: *steps }
                  small: { maxSize: 1MB, steps: *steps }
                  packed: {}
                outlets:
                  out: { type: folder, path: out, fileName: "{batch}/{prop_path}", filter: "prop_path IS NOT NULL" }
                  plain: { type: folder, path: plain, filter: "prop_path IS NULL AND inbox <> 'packed'" }
                  packed:
                    type: folder
                    path: packed
                    filter: "inbox = 'packed'"
                    steps: [{ type: promote, json: { customer: /customer } }, { type: gzip }]
                    fileName: "{prop_customer}-{name}"
                """);
        Files.write(node.home.resolve("a.bin"), PackagedProduct.bytes(2_000_000));
        node.shell("""
                mkdir sub; gzip -k a.bin; echo '{"customer": "acme"}' > sub/b.json; echo damaged > c.gz
                zip -q large.zip a.bin.gz sub/b.json; zip -q small.zip sub/b.json; zip -q damaged.zip a.bin sub/b.json c.gz
                cp sub/b.json c.json; zip -q small.zip c.json""").ok();
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        if (node != null) {
            node.close();
        }
    }

    @AfterEach
    void nothingIsLeft() {
        node.awaitEmptyStores();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "$CLOAKROOM send --wait large.zip",
                "$CLOAKROOM send --wait --inbox db --atomic large.zip",
                "cp large.zip in/",
                "curl -fsS -F f=@large.zip $CLOAKROOM_URL/v1/inboxes/db"
            })
    void eachFileBecomesAMessageOfOneBatch(String command) throws Exception {
        int before = node.messagesNamed("a.bin").size();

        node.shell(command).ok();

        UUID batch = await().until(() -> node.messagesNamed("a.bin"), found -> found.size() > before)
                .get(0)
                .batch();
        node.awaitEmptyStores();
        assertThat(node.client.messages(Query.all().batch(batch)).items())
                .extracting(Message::name, Message::properties, Message::sha256)
                .containsExactlyInAnyOrder(
                        tuple("a.bin", Map.of("archive", "large.zip", "path", "a.bin.gz"), sha256("a.bin")),
                        tuple(
                                "b.json",
                                Map.of("archive", "large.zip", "path", "sub/b.json", "customer", "acme"),
                                sha256("sub/b.json")));
        assertThat(node.home.resolve("out/" + batch + "/a.bin.gz")).hasSameBinaryContentAs(node.home.resolve("a.bin"));
        assertThat(node.home.resolve("out/" + batch + "/sub_b.json")).exists();
        assertThat(node.client
                        .journal()
                        .history(node.messagesNamed("a.bin").get(0).id()))
                .filteredOn(event -> "step".equals(event.step()))
                .hasSize(3)
                .allMatch(event -> event.durationMs() != null);
    }

    @Test
    void aRepeatedKeyReturnsTheSameMessages() throws Exception {
        byte[] archive = Files.readAllBytes(node.home.resolve("small.zip"));

        List<UUID> first =
                ids(node.request("PUT", "/v1/inboxes/default/small.zip", archive, "Idempotency-Key", "k"), 201);

        assertThat(ids(node.request("PUT", "/v1/inboxes/default/small.zip", archive, "Idempotency-Key", "k"), 200))
                .hasSize(2)
                .isEqualTo(first);
        assertThat(node.client
                        .send(
                                "default",
                                Parcel.of(node.home.resolve("small.zip")).key("k"))
                        .id())
                .isEqualTo(first.get(0));
    }

    @Test
    void aRollbackOrOneBadFileLeavesNothing() throws Exception {
        int before = node.messagesNamed("b.json").size();
        OpenTransaction transaction = node.client.begin();
        transaction.send("default", Parcel.of(node.home.resolve("large.zip")));
        transaction.rollback();

        assertThatThrownBy(() -> node.client.send("default", Parcel.of(node.home.resolve("damaged.zip"))))
                .hasMessageContainingAll("The step gunzip", "\"c.gz\"");
        node.shell("cp damaged.zip in/").ok();

        await().until(() -> node.shell("cat in/refused/*.txt; ls in/refused/*/damaged.zip")
                .out()
                .matches("(?s)step-failed.*damaged.zip\n"));
        assertThat(node.messagesNamed("b.json")).hasSize(before);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "head -c 50M /dev/zero | gzip > bomb.gz",
                "for n in 1 2; do head -c 600K /dev/zero | gzip > $n.gz; done; zip -q bomb.zip 1.gz 2.gz"
            })
    void theOutputOfAStepCountsAgainstMaxSize(String command) throws Exception {
        String name = command.replaceFirst(".*(bomb\\.\\w+).*", "$1");
        node.shell(command).ok();

        assertThat(NodeProcess.problem(node.request(
                                "PUT", "/v1/inboxes/small/" + name, Files.readAllBytes(node.home.resolve(name))))
                        .code())
                .isEqualTo("too-large");
    }

    @Test
    void aFileThatNoStepChangesKeepsItsIdAndLosesAForgedProperty() throws Exception {
        Message message = node.client.send(
                "default",
                Parcel.of(node.home.resolve("a.bin")).name("unchanged").property("customer", "forged"));

        assertThat(node.awaitSettled(message).properties()).isEmpty();
        assertThat(node.home.resolve("plain/unchanged")).hasSameBinaryContentAs(node.home.resolve("a.bin"));
    }

    @Test
    void anOutletsStepsChangeWhatItDeliversOrSuspendItsDelivery() throws Exception {
        node.awaitSettled(node.send("packed", "good", Files.readAllBytes(node.home.resolve("c.json"))));
        Message bad = node.send("packed", "bad", "{ not JSON".getBytes(UTF_8));

        node.shell("gzip -dc packed/acme-good.gz | cmp - c.json").ok();
        assertThat(node.awaitDelivery(bad).error().code()).isEqualTo("step-failed");
        assertThat(node.get("/v1/messages/" + bad.id() + "/payload").body())
                .asString(UTF_8)
                .isEqualTo("{ not JSON");
        assertThat(node.run("outlet", "test", "packed").ok()).contains("has passed");
        node.client.terminate(bad.id(), Selection.all());
    }

    @Test
    @Tag("long")
    void tenThousandFilesAreCommittedTogether() throws Exception {
        node.shell("mkdir many; cd many; for n in $(seq 10000); do echo $n > $n; done; zip -qr ../many.zip .")
                .ok();

        Message first = node.client
                .withPatience(Duration.ofMinutes(10))
                .send("default", Parcel.of(node.home.resolve("many.zip")));

        await().atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofSeconds(2))
                .ignoreExceptions()
                .until(() -> PackagedProduct.fileNames(node.home.resolve("out/" + first.batch()))
                                .size()
                        == 10_000);
    }

    private static List<UUID> ids(HttpResponse<byte[]> response, int status) {
        assertThat(response.statusCode()).isEqualTo(status);
        return NodeProcess.json(response, MessagePage.class).items().stream()
                .map(Message::id)
                .toList();
    }

    private static String sha256(String file) throws Exception {
        return HexFormat.of().formatHex(PackagedProduct.digest("SHA-256", Files.readAllBytes(node.home.resolve(file))));
    }
}
