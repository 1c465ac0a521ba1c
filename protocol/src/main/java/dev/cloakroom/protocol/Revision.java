package dev.cloakroom.protocol;

import java.util.List;

/**
 * The result of applying a configuration, or of a dry run.
 *
 * @param version the version that is now in effect, or would be
 * @param changes one sentence for each inbox, outlet and token that changed, and one for the rules. They never contain
 *     configured values
 */
public record Revision(long version, List<String> changes) {}
