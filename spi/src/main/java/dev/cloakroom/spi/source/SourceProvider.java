package dev.cloakroom.spi.source;

import dev.cloakroom.spi.Provider;

/**
 * Adds a type of source, which fetches payloads for an inbox. An inbox has the source if it has a key with the type's
 * name, such as {@code watch}. {@link #keys} are keys of the inbox and include that one, and {@link #parse} gets the
 * inbox's settings.
 */
public interface SourceProvider extends Provider<SourceDefinition> {}
