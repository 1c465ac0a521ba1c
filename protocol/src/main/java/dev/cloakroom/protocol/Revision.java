package dev.cloakroom.protocol;

import java.util.List;

/**
 * What applying a configuration has done, or would do.
 *
 * @param version the one that now holds, or would
 * @param changes a sentence for each inbox, outlet and token that differs, and one for the rules. None quotes a value
 */
public record Revision(long version, List<String> changes) {}
