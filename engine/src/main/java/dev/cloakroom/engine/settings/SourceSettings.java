package dev.cloakroom.engine.settings;

import dev.cloakroom.spi.source.SourceDefinition;

/**
 * One source of an inbox.
 *
 * @param type the name of its type. An inbox has at most one source of each type
 * @param version a reload starts the source again only if this has changed
 */
public record SourceSettings(String inbox, String type, SourceDefinition definition, Object version) {}
