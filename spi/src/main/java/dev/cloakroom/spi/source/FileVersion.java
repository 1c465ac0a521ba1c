package dev.cloakroom.spi.source;

/**
 * The size and modification time of a file, as its source lists them.
 *
 * @param modified milliseconds since 1970, with the precision that the source provides
 */
public record FileVersion(long size, long modified) {}
