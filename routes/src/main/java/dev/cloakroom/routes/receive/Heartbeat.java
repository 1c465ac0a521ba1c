package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Terms;
import dev.cloakroom.sql.Transactions;
import java.io.InputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.input.ProxyInputStream;

/** Keeps a client's transaction from idling out while bytes move for it, and breaks off once it is no longer open. */
final class Heartbeat extends ProxyInputStream {
    private static final Duration SLOWEST = Duration.ofSeconds(2);

    private final Services services;
    private final UUID transaction;
    private long due = System.nanoTime();

    private Heartbeat(InputStream bytes, UUID transaction, Services services) {
        super(bytes);
        this.transaction = transaction;
        this.services = services;
    }

    static InputStream of(InputStream bytes, Terms terms, Services services) {
        return terms.transaction() == null ? bytes : new Heartbeat(bytes, terms.transaction(), services);
    }

    @Override
    protected void afterRead(int count) {
        if (System.nanoTime() - due < 0) {
            return;
        }
        Transactions transactions = services.catalog().transactions();
        Duration idleTimeout = transactions
                .touch(transaction, services.now())
                .orElseThrow(() -> transactions
                        .find(transaction)
                        .map(found -> ClientTransactions.wrongState(found, "its uploads cannot change"))
                        .orElseGet(() -> ClientTransactions.unknown(transaction)));
        due = System.nanoTime()
                + Collections.min(List.of(idleTimeout.dividedBy(8), SLOWEST)).toNanos();
    }
}
