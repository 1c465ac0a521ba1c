package dev.cloakroom.protocol;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * Why an attempt failed.
 *
 * @param code a stable code, for rules and programs
 * @param description tells an operator what to fix
 */
public record DeliveryError(String code, Category category, String description) {

    /** Whether a retry can succeed. */
    public enum Category {
        @JsonEnumDefaultValue
        TRANSIENT,
        PERMANENT;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
