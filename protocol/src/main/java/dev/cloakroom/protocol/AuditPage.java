package dev.cloakroom.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of audit events, oldest first.
 *
 * @param next the value of {@code after} for the next page, or null if this is the last
 */
public record AuditPage(List<Event> items, @Nullable String next) {}
