package dev.cloakroom.notifier.ack;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.DeliveryError.Category;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of a consumer's NACK, before validation. */
public record NackRequest(
        @Nullable String code,
        @Nullable String category,
        @Nullable String description) {
    static final String DEFAULT_CODE = "consumer-nack";

    /**
     * Throws {@link IllegalArgumentException}, with a message for the consumer, if the code or the category is invalid.
     */
    public DeliveryException toException() {
        if (code != null && !code.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,63}")) {
            throw new IllegalArgumentException("A code is up to 64 letters, digits, dots, - and _.");
        }
        Category kind = Stream.of(Category.values())
                .filter(known -> known.toString().equalsIgnoreCase(requireNonNullElse(category, "transient")))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("A category is transient or permanent."));
        return DeliveryException.of(
                requireNonNullElse(code, DEFAULT_CODE),
                kind,
                requireNonNullElse(description, "The consumer refused the payload, and did not say why. See its log."));
    }
}
