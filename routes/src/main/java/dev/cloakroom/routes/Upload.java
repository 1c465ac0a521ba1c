package dev.cloakroom.routes;

import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A payload on its way in, with what its sender said about it.
 *
 * @param name one that {@code Names} accepts, or null to name the message by its id
 */
public record Upload(
        Inbox inbox,
        @Nullable String name,
        @Nullable String sender,
        String contentType,
        Map<String, String> properties,
        InputStream body) {}
