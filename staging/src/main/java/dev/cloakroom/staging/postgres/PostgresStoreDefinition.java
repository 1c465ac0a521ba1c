package dev.cloakroom.staging.postgres;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.spi.store.StoreContext;
import dev.cloakroom.spi.store.StoreDefinition;
import java.util.Optional;

/**
 * The settings of a store that keeps payloads in the node's database.
 *
 * @param bufferSize how many bytes of a long upload are sent to the database in one batch
 */
public record PostgresStoreDefinition(int bufferSize) implements StoreDefinition {
    static final int DEFAULT_BUFFER_SIZE = 1 << 20;

    public PostgresStoreDefinition() {
        this(DEFAULT_BUFFER_SIZE);
    }

    @Override
    public PayloadStore open(StoreContext context, boolean create) {
        return new PostgresStore(context.unsyncedConnections(), context.transactionalConnections(), bufferSize);
    }

    /** Several of these stores can share the table, because payload ids are unique. */
    @Override
    public Optional<String> location() {
        return Optional.empty();
    }

    @Override
    public boolean isInCatalogDatabase() {
        return true;
    }
}
