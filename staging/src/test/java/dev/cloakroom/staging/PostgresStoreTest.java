package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.postgres.PostgresStoreDefinition;
import java.io.IOException;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;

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
