package dev.cloakroom.spi.store;

import dev.cloakroom.spi.Provider;

/** Adds a type of store. The node itself reads the keys {@code type}, {@code quota} and {@code minFree}. */
public interface StoreProvider extends Provider<StoreDefinition> {}
