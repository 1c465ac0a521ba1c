package dev.cloakroom.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Messages, newest first.
 *
 * @param next the cursor for the following page, or null on the last one
 */
public record MessagePage(List<Message> items, @Nullable String next) {}
