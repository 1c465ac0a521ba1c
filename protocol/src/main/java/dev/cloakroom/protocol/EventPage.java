package dev.cloakroom.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A page of events, oldest first. A page can be short, or even empty, without being the last.
 *
 * @param next the cursor for the following page, or null on the last one
 * @param cursor the position from which to poll later, so that no event is missed or repeated
 */
public record EventPage(List<Event> items, @Nullable String next, String cursor) {}
