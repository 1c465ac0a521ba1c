package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.protocol.TransactionPage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * Calls the node's API for client transactions. Requests that change a transaction are idempotent, so they are retried
 * during an outage. Lookups are not retried.
 */
record TransactionClient(Transport transport) {
    private static final String PATH = "/v1/transactions";

    Transaction open(String xid, Duration idleTimeout) throws IOException {
        return post(PATH, Json.write(Map.of("xid", xid, "idleTimeout", idleTimeout.toMillis() + "ms")));
    }

    /** Performs an action on a transaction: {@code prepare}, {@code commit} or {@code rollback}. */
    Transaction perform(UUID id, String action) throws IOException {
        return post(PATH + "/" + id + "/" + action, "");
    }

    /** Like {@link #perform}, but the node rejects the request if the transaction's confirmation code has changed. */
    Transaction performConfirmed(UUID id, String action, String confirmation) throws IOException {
        return post(PATH + "/" + id + "/" + action + Transport.query(Map.of("confirm", confirmation)), "");
    }

    Transaction find(UUID id) throws IOException {
        return transport.get(PATH + "/" + id, Transaction.class);
    }

    /** Returns the newest transaction with this xid. */
    Optional<Transaction> findByXid(String xid) throws IOException {
        return transport
                .get(PATH + Transport.query(Map.of("xid", xid, "limit", "1")), TransactionPage.class)
                .items()
                .stream()
                .findFirst();
    }

    List<Transaction> list(Transaction.Phase state) throws IOException {
        List<Transaction> all = new ArrayList<>();
        Map<String, String> query = Map.of("state", state.toString());
        while (true) {
            TransactionPage page = transport.get(PATH + Transport.query(query), TransactionPage.class);
            all.addAll(page.items());
            if (page.next() == null) {
                return all;
            }
            query = Transport.with(query, "after", page.next());
        }
    }

    private Transaction post(String path, String json) throws IOException {
        return transport.retry(() -> transport.read(
                transport.post(
                        path, Map.of("Content-Type", "application/json"), HttpCall.CallBody.of(json.getBytes(UTF_8))),
                Transaction.class));
    }
}
