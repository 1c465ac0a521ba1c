package dev.cloakroom.protocol;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Selects the messages to erase. A message must match all criteria, and there must be at least one.
 *
 * @param sender null for any sender
 * @param dryRun whether only to count what would be erased
 */
public record ErasureRequest(@Nullable String sender, Map<String, String> properties, boolean dryRun) {}
