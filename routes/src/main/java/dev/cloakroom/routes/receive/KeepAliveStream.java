package dev.cloakroom.routes.receive;

import dev.cloakroom.sql.upload.ClientTransactionDao;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.LongSupplier;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * Resets the idle timeout of a client's transaction while bytes are read for it. Reading fails once the transaction is
 * no longer open.
 */
final class KeepAliveStream extends ProxyInputStream {
    private static final Duration MAX_INTERVAL = Duration.ofSeconds(2);

    private final UUID transaction;
    private final ClientTransactionDao transactions;
    private final Clock clock;
    private final LongSupplier ticker;
    private long nextTouchAt;

    KeepAliveStream(
            InputStream bytes, UUID transaction, ClientTransactionDao transactions, Clock clock, LongSupplier ticker) {
        super(bytes);
        this.transaction = transaction;
        this.transactions = transactions;
        this.clock = clock;
        this.ticker = ticker;
        this.nextTouchAt = ticker.getAsLong();
    }

    @Override
    protected void afterRead(int count) {
        if (ticker.getAsLong() - nextTouchAt < 0) {
            return;
        }

        Duration idleTimeout = transactions
                .touch(transaction, clock.instant())
                .orElseThrow(() -> transactions
                        .find(transaction)
                        .map(found -> ClientTransactions.wrongState(found, "its uploads cannot change"))
                        .orElseGet(() -> ClientTransactions.unknown(transaction)));
        nextTouchAt = ticker.getAsLong()
                + Collections.min(List.of(idleTimeout.dividedBy(8), MAX_INTERVAL))
                        .toNanos();
    }
}
