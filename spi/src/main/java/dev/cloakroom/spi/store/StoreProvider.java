package dev.cloakroom.spi.store;

import dev.cloakroom.spi.Provider;

/** Adds a type of store. The node itself reads the keys {@code type}, {@code quota}, {@code minFree}, {@code encryption} and {@code inline}. */
public interface StoreProvider extends Provider<StoreDefinition> {}
