package dev.cloakroom.spi.config;

import java.util.Optional;

/** A mapping in the configuration whose keys have been checked. */
public interface ConfigSection {
    Optional<? extends ConfigValue> get(String key);

    /** Throws a {@link ConfigException} if the key is missing. */
    ConfigValue require(String key);

    /** The value of the key, or an empty value, which reads as an empty list, map or section. */
    ConfigValue getOrEmpty(String key);

    /** Throws if one of the keys is set. The reason follows the key in the message, such as "is only for TLS". */
    default void forbid(String reason, String... keys) {
        for (String key : keys) {
            if (get(key).isPresent()) {
                throw require(key).error(reason);
            }
        }
    }
}
