package dev.cloakroom.sql.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.sql.CatalogDatabase;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CatalogDatabase.class)
class QuotaDaoTest {
    @Test
    void aNodeThatFreezesDuringAReservationLosesTheLock() throws Exception {
        UUID draft = UUID.randomUUID();
        CatalogDatabase.execute(
                "INSERT INTO cloakroom.payload (id, store, state, owner, expires_at) VALUES (?, 'db', 'draft', 'a', now())",
                draft);
        CompletableFuture<Boolean> holdsLock = new CompletableFuture<>();
        CompletableFuture<Long> wakesUp = new CompletableFuture<>();
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            Future<Long> frozen =
                    threads.submit(() -> CatalogDatabase.otherNode().quotas().reserve(draft, usage -> {
                        holdsLock.complete(true);
                        return wakesUp.join();
                    }));
            holdsLock.get();

            Future<Long> healthy =
                    threads.submit(() -> CatalogDatabase.otherNode().quotas().reserve(draft, usage -> 7));

            assertThat(healthy.get(20, TimeUnit.SECONDS)).isEqualTo(7);
            wakesUp.complete(9L);
            assertThatThrownBy(frozen::get).isInstanceOf(ExecutionException.class);
            assertThat(CatalogDatabase.select(Long.class, "SELECT reserved FROM cloakroom.payload"))
                    .containsExactly(7L);
        } finally {
            wakesUp.complete(9L);
            threads.shutdown();
        }
    }
}
