package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.upload.ClientTransactionDao;
import dev.cloakroom.sql.upload.UploadOptions;
import java.io.InputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * Resets the idle timeout of a client's transaction while bytes are read for it. Reading fails once the transaction is
 * no longer open.
 */
final class KeepAliveStream extends ProxyInputStream {
    private static final Duration MAX_INTERVAL = Duration.ofSeconds(2);

    private final Services services;
    private final UUID transaction;
    private long nextTouchAt = System.nanoTime();

    private KeepAliveStream(InputStream bytes, UUID transaction, Services services) {
        super(bytes);
        this.transaction = transaction;
        this.services = services;
    }

    static InputStream of(InputStream bytes, UploadOptions options, Services services) {
        return options.transaction() == null ? bytes : new KeepAliveStream(bytes, options.transaction(), services);
    }

    @Override
    protected void afterRead(int count) {
        if (System.nanoTime() - nextTouchAt < 0) {
            return;
        }
        ClientTransactionDao transactions = services.catalog().clientTransactions();
        Duration idleTimeout = transactions
                .touch(transaction, services.now())
                .orElseThrow(() -> transactions
                        .find(transaction)
                        .map(found -> ClientTransactions.wrongState(found, "its uploads cannot change"))
                        .orElseGet(() -> ClientTransactions.unknown(transaction)));
        nextTouchAt = System.nanoTime()
                + Collections.min(List.of(idleTimeout.dividedBy(8), MAX_INTERVAL))
                        .toNanos();
    }
}
