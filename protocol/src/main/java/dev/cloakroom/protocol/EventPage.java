package dev.cloakroom.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Events, oldest first. A page can be short, or even empty, without being the last.
 *
 * @param next the cursor for the following page, or null on the last one
 * @param cursor from where to ask again later, so as to miss no event and repeat none
 */
public record EventPage(List<Event> items, @Nullable String next, String cursor) {}
