package dev.cloakroom.sql.delivery;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A delivery that is about to be created.
 *
 * @param place at an ordered outlet, its position in the batch, from 0
 * @param orderKey at an outlet with {@code orderBy}, the hash of its key
 * @param isWaiting whether it starts without a placeholder, because its outlet holds it back
 * @param transaction the id of the transaction that creates it, if it is waiting or has a key
 */
public record NewDelivery(
        UUID id,
        String outlet,
        @Nullable Integer place,
        @Nullable UUID orderKey,
        boolean isWaiting,
        @Nullable String transaction) {

    /** A delivery that only its position in a batch can delay. */
    public NewDelivery(UUID id, String outlet, @Nullable Integer place) {
        this(id, outlet, place, null, false, null);
    }

    /** Whether its creator must publish its first placeholder. */
    public boolean startsAtOnce() {
        return (place == null || place == 0) && orderKey == null && !isWaiting;
    }
}
