package dev.cloakroom.staging;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.postgres.PostgresStoreDefinition;
import org.junit.jupiter.api.Tag;

@Tag("long")
class EncryptedPostgresStoreTest extends EncryptedStoreContract {
    @Override
    PayloadStore newPlainStore() {
        return new PostgresStoreDefinition().open(new TestStoreContext(), true);
    }
}
