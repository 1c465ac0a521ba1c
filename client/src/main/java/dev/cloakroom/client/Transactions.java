package dev.cloakroom.client;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.protocol.TransactionPage;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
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
        HttpRequest request = transport
                .request(PATH)
                .timeout(Transport.TIMEOUT)
                .header("Content-Type", "application/json")
                .POST(BodyPublishers.ofString(
                        Json.write(Map.of("xid", xid, "idleTimeout", idleTimeout.toMillis() + "ms"))))
                .build();
        return transport.persist(() -> transport.call(request, Transaction.class));
    }

    /** The step is {@code prepare}, {@code commit} or {@code rollback}. */
    Transaction take(UUID id, String step) throws IOException {
        HttpRequest request = transport
                .request(PATH + "/" + id + "/" + step)
                .timeout(Transport.TIMEOUT)
                .POST(BodyPublishers.noBody())
                .build();
        return transport.persist(() -> transport.call(request, Transaction.class));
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
}
