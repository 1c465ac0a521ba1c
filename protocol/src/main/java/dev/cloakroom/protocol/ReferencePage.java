package dev.cloakroom.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of references.
 *
 * @param next the cursor of the next page, or null if this is the last
 */
public record ReferencePage(List<Reference> items, @Nullable String next) {}
