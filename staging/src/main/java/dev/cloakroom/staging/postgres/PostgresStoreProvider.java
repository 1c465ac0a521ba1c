package dev.cloakroom.staging.postgres;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.store.StoreDefinition;
import dev.cloakroom.spi.store.StoreProvider;
import dev.cloakroom.staging.BufferSizeSetting;
import java.util.List;

/** Adds the store type {@code postgres}. */
public final class PostgresStoreProvider implements StoreProvider {
    @Override
    public String type() {
        return "postgres";
    }

    @Override
    public List<String> keys() {
        return List.of(BufferSizeSetting.KEY);
    }

    @Override
    public StoreDefinition parse(ConfigSection settings) {
        return new PostgresStoreDefinition(
                BufferSizeSetting.read(settings, PostgresStoreDefinition.DEFAULT_BUFFER_SIZE, 0, 16));
    }
}
