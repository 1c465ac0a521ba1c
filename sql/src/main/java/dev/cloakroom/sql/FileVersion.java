package dev.cloakroom.sql;

/**
 * A file as its source lists it.
 *
 * @param modified in milliseconds since 1970, as precisely as the source tells
 */
public record FileVersion(long size, long modified) {}
