package dev.cloakroom.spi.source;

import dev.cloakroom.spi.PluginContext;

/** What a node gives to one source. */
public interface SourceContext extends PluginContext {
    /** The records of files that have been fetched, and are still at their source. */
    FetchedFiles fetchedFiles();
}
