package dev.cloakroom.e2e;

import static dev.cloakroom.e2e.WhenASenderUploadsIT.node;
import static dev.cloakroom.e2e.WhenASenderUploadsIT.out;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.protocol.Transaction;
import java.io.ByteArrayInputStream;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions that a sender opens and commits. */
abstract class ClientTransactionCases {
    private static final byte[] BYTES = PackagedProduct.bytes(200_000);

    @Test
    @Tag("long")
    void nothingIsVisibleBeforeTheCommitAndAPreparedTransactionSurvivesAKill() throws Exception {
        String id = open("{\"xid\": \"mine\"}");
        String[] joined = {"Cloakroom-Transaction", id};
        HttpResponse<byte[]> plain = node.request("PUT", "/v1/inboxes/strict/plain", BYTES, joined);
        TusUpload resumed =
                TusUpload.of(node, "db", "resumed", BYTES.length, joined).append(BYTES, 0, 5);

        assertThat(plain.statusCode()).isEqualTo(202);
        assertThat(NodeProcess.problem(node.post("/v1/transactions", "{\"timeout\": \"1s\"}"))
                        .detail())
                .contains("xid, not \"timeout\"");
        assertThat(NodeProcess.problem(step(id, "prepare")).code()).isEqualTo("transaction-busy");
        assertThat(NodeProcess.problem(step(id, "commit")).code()).isEqualTo("transaction-busy");
        resumed.append(BYTES, 5, BYTES.length);
        Transaction prepared = NodeProcess.json(step(id, "prepare"), Transaction.class);
        assertThat(prepared.messages())
                .containsExactly(NodeProcess.json(plain, Transaction.class).id(), resumed.id());
        assertThat(NodeProcess.problem(node.request("PUT", "/v1/inboxes/db/late", BYTES, joined))
                        .code())
                .isEqualTo("wrong-state");
        assertThat(resumed.send("DELETE").statusCode()).isEqualTo(409);

        node.kill();
        node.start();
        assertThat(node.messagesNamed("plain")).isEmpty();
        assertThat(node.get("/v1/messages/" + resumed.id()).statusCode()).isEqualTo(404);
        assertThat(node.client.check(true).problems()).isEmpty();
        assertThat(node.run("transactions").ok()).containsPattern(id + " .* prepared +2 +mine");
        assertThat(node.run("transactions", "commit", id).ok()).contains("is committed");

        assertThat(NodeProcess.json(step(id, "commit"), Transaction.class).messages())
                .isEqualTo(prepared.messages());
        assertThat(NodeProcess.problem(step(id, "rollback")).code()).isEqualTo("wrong-state");
        assertThat(resumed.awaitDelivered().batch()).hasToString(id);
        node.awaitEmptyStores();
        assertThat(List.of(out.resolve("plain"), out.resolve("resumed")))
                .allSatisfy(file -> assertThat(file).hasBinaryContent(BYTES));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rolled back", "prepared and rolled back", "abandoned"})
    void anUncommittedTransactionLeavesNoBytesAndFreesItsKeys(String ending) throws Exception {
        String id = open(ending.equals("abandoned") ? "{\"idleTimeout\": \"2s\"}" : "");
        for (String inbox : List.of("default", "db")) {
            node.request(
                    "PUT",
                    "/v1/inboxes/" + inbox + "/never",
                    BYTES,
                    "Cloakroom-Transaction",
                    id,
                    "Idempotency-Key",
                    ending);
        }
        assertThat(node.client.status().stores().values())
                .extracting(Status.Holdings::drafts)
                .containsExactly(1L, 1L);
        if (ending.startsWith("prepared")) {
            step(id, "prepare");
        } else {
            TusUpload.of(node, "db", "never", BYTES.length, "Cloakroom-Transaction", id)
                    .append(BYTES, 0, 100_000);
        }
        if (!ending.equals("abandoned")) {
            assertThat(NodeProcess.problem(node.request("PUT", "/v1/inboxes/db/x", BYTES, "Idempotency-Key", ending))
                            .code())
                    .isEqualTo("key-in-use");
            assertThat(step(id, "rollback").statusCode()).isEqualTo(200);
        }

        node.awaitEmptyStores();
        assertThat(NodeProcess.problem(step(id, "commit")).detail()).contains("is rolled-back");
        assertThat(node.messagesNamed("never")).isEmpty();
        assertThat(node.request("PUT", "/v1/inboxes/db/" + id, BYTES, "Idempotency-Key", ending)
                        .statusCode())
                .isEqualTo(201);
    }

    @Test
    void anActiveOrPreparedTransactionDoesNotTimeOut() throws Exception {
        String prepared = open("{\"idleTimeout\": \"1s\"}");
        step(prepared, "prepare");
        String busy = open("{\"idleTimeout\": \"2s\"}");

        node.shell("for i in $(seq 20); do echo $i; sleep 0.25; done | curl -fsS -T - -H 'Cloakroom-Transaction: "
                        + busy + "' $CLOAKROOM_URL/v1/inboxes/db/slow")
                .ok();
        assertThat(List.of(step(busy, "commit"), step(prepared, "commit")))
                .extracting(HttpResponse::statusCode)
                .containsOnly(200);
    }

    @Test
    void aCommitAndARollbackThatRaceHaveOneOutcome() throws Exception {
        for (int round = 0; round < 10; round++) {
            String id = open("");
            node.request("PUT", "/v1/inboxes/default/" + id, BYTES, "Cloakroom-Transaction", id);
            List<Integer> statuses = PackagedProduct.inParallel(
                    4,
                    Stream.of("commit", "rollback", "commit", "rollback")
                            .<Callable<Integer>>map(step -> () -> step(id, step).statusCode())
                            .toList());

            assertThat(statuses).isIn(List.of(200, 409, 200, 409), List.of(409, 200, 409, 200));
            assertThat(node.messagesNamed(id)).hasSize(statuses.get(0) == 200 ? 1 : 0);
        }
    }

    @Test
    void anAtomicSendCommitsAllOrNone() throws Exception {
        Files.write(node.home.resolve("fits"), BYTES);
        Files.write(node.home.resolve("also"), BYTES);
        Files.write(node.home.resolve("large"), new byte[2_000_000]);

        assertThat(node.run("send", "--inbox", "strict", "fits").err()).contains("only in a transaction");
        assertThat(node.run("send", "--inbox", "strict", "--atomic", "fits", "large")
                        .err())
                .contains("large was refused", "None of the files");
        assertThat(node.messagesNamed("fits")).isEmpty();
        String[] send = {"send", "--inbox", "strict", "--atomic", "--wait", "--key", "both", "fits", "also"};
        assertThat(node.run(send).ok()).hasLineCount(2).isEqualTo(node.run(send).ok());
        assertThat(node.messagesNamed("fits"))
                .singleElement()
                .extracting(Message::batch)
                .isEqualTo(node.messagesNamed("also").get(0).batch());
    }

    @Test
    void anOrderedOutletKeepsTheOrderAndAFailureBlocksTheRestOfTheBatch() throws Exception {
        Path folder = node.home.resolve("ordered");
        List<String> names = IntStream.range(0, 12).mapToObj(i -> "part-" + i).toList();
        Files.createFile(folder.resolve("part-4"));
        Files.createFile(folder.resolve("part-7"));
        try (CloudEventConsumer acks =
                        CloudEventConsumer.notifications(node, "outlet = 'ordered' AND outcome = 'ack'");
                OpenTransaction transaction = node.client.begin()) {
            for (String name : names) {
                transaction.send("ordered", parcel(name));
            }
            List<UUID> ids = transaction.commit().messages();

            assertThat(node.client.await(ids.get(4), Duration.ofSeconds(60)).state())
                    .isEqualTo(State.SUSPENDED);
            assertThat(node.awaitSettled(node.send("ordered", "unrelated", BYTES))
                            .state())
                    .isEqualTo(State.DELIVERED);
            assertThat(folder.resolve("part-5")).doesNotExist();
            Files.delete(folder.resolve("part-4"));
            node.client.terminate(ids.get(5), Selection.all());
            node.client.retry(ids.get(4), Selection.all());
            node.client.await(ids.get(7), Duration.ofSeconds(60));
            node.client.terminate(ids.get(7), Selection.all());

            List<String> arrived = new ArrayList<>();
            while (!arrived.contains("part-11")) {
                arrived.add(acks.receive().event().getSubject());
            }
            assertThat(String.join(" ", arrived).replace("part-", "")).isEqualTo("0 1 2 3 unrelated 4 6 8 9 10 11");
        }
    }

    @Test
    @Tag("long")
    void theLargestBatchCommitsAndOneMoreFileIsRefused() throws Exception {
        String id = open("");
        String part = "--b\r\nContent-Disposition: form-data; name=f; filename=many\r\n\r\nx\r\n";
        String[] headers = {"Cloakroom-Transaction", id, "Content-Type", "multipart/form-data; boundary=b"};

        assertThat(node.request("POST", "/v1/inboxes/held", (part.repeat(1_000) + "--b--").getBytes(UTF_8), headers)
                        .statusCode())
                .isEqualTo(202);
        assertThat(NodeProcess.problem(
                                node.request("POST", "/v1/inboxes/held", (part + "--b--").getBytes(UTF_8), headers))
                        .detail())
                .contains("at most 1000");
        List<UUID> ids = NodeProcess.json(step(id, "commit"), Transaction.class).messages();
        assertThat(node.client.status().stores().get("disk").payloads()).isEqualTo(1_000);
        PackagedProduct.inParallel(
                4,
                ids.stream()
                        .<Callable<Message>>map(message -> () -> node.client.terminate(message, Selection.all()))
                        .toList());
    }

    private static Parcel parcel(String name) {
        return Parcel.of(new ByteArrayInputStream(BYTES)).name(name);
    }

    private static String open(String body) throws Exception {
        return NodeProcess.json(node.post("/v1/transactions", body), Transaction.class)
                .id()
                .toString();
    }

    private static HttpResponse<byte[]> step(String id, String step) throws Exception {
        return node.post("/v1/transactions/" + id + "/" + step, "");
    }
}
