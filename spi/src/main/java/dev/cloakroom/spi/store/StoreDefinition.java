package dev.cloakroom.spi.store;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** The checked settings of one store. */
public interface StoreDefinition {
    /**
     * Opens the store when the node starts. If this fails, the node does not start.
     *
     * @param create whether to create the store if it does not exist. It is false while the store holds payloads
     * @throws NoSuchFileException if {@code create} is false and the place has no store
     */
    PayloadStore open(StoreContext context, boolean create) throws IOException;

    /** Identifies the place. The node refuses two stores of one type with the same location. Empty if several may use one. */
    Optional<String> location();

    /** The folder whose disk it fills, so that the node can keep {@code minFree} there. */
    default Optional<Path> folder() {
        return Optional.empty();
    }

    /** Whether it keeps its bytes in the node's own database. */
    default boolean isInCatalogDatabase() {
        return false;
    }

    /** The size of the largest payload that it can hold. */
    default long maxPayloadSize() {
        return Long.MAX_VALUE;
    }

    /** Tells an operator what to do if the store has been moved or emptied, without a full stop at the end. */
    default String adviceIfMissing() {
        return "Restore it";
    }
}
