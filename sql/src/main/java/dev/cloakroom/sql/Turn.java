package dev.cloakroom.sql;

import java.util.UUID;

/** One attempt of one delivery. A change that names a turn takes effect only while that turn is the current one. */
public record Turn(UUID messageId, UUID deliveryId, String outlet, int attempt) {

    public Turn next() {
        return new Turn(messageId, deliveryId, outlet, attempt + 1);
    }
}
