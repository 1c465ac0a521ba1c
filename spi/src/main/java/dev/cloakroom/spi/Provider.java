package dev.cloakroom.spi;

import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import java.util.List;

/**
 * Adds one type of outlet, source, store or step. A node finds providers with {@link java.util.ServiceLoader}, so an
 * implementation needs a public constructor without arguments, and a line in its jar's {@code META-INF/services}.
 *
 * @param <D> the type that {@link #parse} returns
 */
public interface Provider<D> {
    /** The type's name in the configuration, such as {@code folder}. It must be unique among the types of its kind. */
    String type();

    /** The keys that {@link #parse} reads. The node refuses any other key, except those that all types have. */
    List<String> keys();

    /**
     * Checks the settings and returns them as an object. It must not connect to anything or change anything, because
     * {@code config check} and dry runs call it too.
     *
     * @throws ConfigException from {@link ConfigValue#error}, which adds the file and the line
     */
    D parse(ConfigSection settings);
}
