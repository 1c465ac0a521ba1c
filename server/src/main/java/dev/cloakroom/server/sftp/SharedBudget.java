package dev.cloakroom.server.sftp;

import java.util.HashMap;
import java.util.Map;

/** An amount that all tokens share. One token can have at most half, so that it cannot shut out the others. */
final class SharedBudget {
    private final long total;
    private final Map<String, Long> byToken = new HashMap<>();
    private long used;

    SharedBudget(long total) {
        this.total = total;
    }

    synchronized boolean tryAcquire(String token, long amount) {
        if (used + amount > total || byToken.getOrDefault(token, 0L) + amount > (total + 1) / 2) {
            return false;
        }
        release(token, -amount);
        return true;
    }

    synchronized void release(String token, long amount) {
        used -= amount;
        byToken.merge(token, -amount, Long::sum);
    }
}
