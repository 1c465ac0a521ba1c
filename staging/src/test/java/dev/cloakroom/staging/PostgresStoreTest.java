package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.postgres.PostgresStore;
import dev.cloakroom.staging.postgres.PostgresStoreDefinition;
import java.io.IOException;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresStoreTest extends BuiltInStoreContract {
    @Override
    protected PayloadStore newStore() {
        return new PostgresStoreDefinition().open(new TestStoreContext(), true);
    }

    @Override
    void damage(UUID id) {
        Jdbi.create(rig.plain)
                .useHandle(handle -> handle.execute(
                        "UPDATE cloakroom.chunk SET bytes = set_byte(bytes, 0, get_byte(bytes, 0) # 1) WHERE payload = ? AND position = 0",
                        id));
    }

    /** Batches are sent on two connections, so a crash can lose one while a later one is still written. */
    @ParameterizedTest
    @ValueSource(ints = {7, 8, 9, 10, 11, 12, 13})
    void failsIfTheDatabaseLostAnyBatchBeforeTheLast(int lostRow) throws IOException {
        rig.server.execute(
                "CREATE FUNCTION public.lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'");
        rig.server.execute("CREATE TRIGGER lose BEFORE INSERT ON cloakroom.chunk FOR EACH ROW WHEN (NEW.position = "
                + lostRow * 8096 + ") EXECUTE FUNCTION public.lose()");
        byte[] bytes = new byte[14 * 8096 + 1];
        try (PayloadStore.Draft draft =
                new PostgresStore(rig.unsynced, rig.enlisted, 8096).draft(UUID.randomUUID(), 0)) {
            assertThatThrownBy(() -> {
                        draft.write(bytes, 0, bytes.length);
                        draft.finish(false);
                    })
                    .hasMessageContaining("lost a part");
        } finally {
            rig.server.execute("DROP FUNCTION public.lose CASCADE");
        }
    }

    @Test
    void refusesToCommitADraftWhoseEndTheDatabaseLost() throws IOException {
        UUID id = UUID.randomUUID();
        try (PayloadStore.Draft draft = newStore().draft(id, 0)) {
            draft.write(new byte[20_000], 0, 20_000);
            draft.finish(false);
            Jdbi.create(rig.plain)
                    .useHandle(handle ->
                            handle.execute("DELETE FROM cloakroom.chunk WHERE payload = ? AND position > 0", id));

            assertThatThrownBy(() -> rig.commit(() -> newStore().enlist(id, 20_000)))
                    .hasMessageContaining("lost a part");
        }
    }
}
