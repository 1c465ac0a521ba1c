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

/** The requests about clients' transactions. All but the listings ride out an outage, since each is safe to repeat. */
record Transactions(Transport transport) {
    private static final String PATH = "/v1/transactions";

    Transaction open(String xid, Duration idleTimeout) throws IOException {
        return post(PATH, Json.write(Map.of("xid", xid, "idleTimeout", idleTimeout.toMillis() + "ms")));
    }

    /** The step is {@code prepare}, {@code commit} or {@code rollback}. */
    Transaction take(UUID id, String step) throws IOException {
        return post(PATH + "/" + id + "/" + step, "");
    }

    /** As {@link #take}, but the node refuses if the transaction no longer has this confirmation code. */
    Transaction takeConfirmed(UUID id, String step, String confirmation) throws IOException {
        return post(PATH + "/" + id + "/" + step + Transport.query(Map.of("confirm", confirmation)), "");
    }

    Transaction find(UUID id) throws IOException {
        return transport.get(PATH + "/" + id, Transaction.class);
    }

    /** The latest that has the xid. */
    Optional<Transaction> withXid(String xid) throws IOException {
        return transport
                .get(PATH + Transport.query(Map.of("xid", xid, "limit", "1")), TransactionPage.class)
                .items()
                .stream()
                .findFirst();
    }

    List<Transaction> all(Transaction.Phase state) throws IOException {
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
        return transport.persist(() -> transport.read(
                transport.post(
                        path, Map.of("Content-Type", "application/json"), Exchange.Body.of(json.getBytes(UTF_8))),
                Transaction.class));
    }
}
