package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.CamelUri;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Camel consumer endpoint that brings an inbox its payloads.
 *
 * @param folder null unless it takes files from one on this machine
 */
public record Feed(Inbox inbox, CamelUri uri, @Nullable Path folder) {
    /** Camel's own would take files that are still being written, skip empty ones, and poll twice a second. */
    private static final Map<String, String> FOR_FILES = Map.of(
            "readLock",
            "changed",
            "readLockMinLength",
            "0",
            "readLockMinAge",
            "10000",
            "readLockCheckInterval",
            "1000",
            "readLockTimeout",
            "3000",
            "readLockLoggingLevel",
            "DEBUG",
            "exclude",
            "RAW(.*[.](tmp|part|filepart))",
            "delay",
            "5000");

    /** Camel's own would hold each file in memory. */
    private static final Map<String, String> FOR_SERVERS = Map.of("streamDownload", "true", "stepwise", "false");

    /** Throws {@link IllegalArgumentException} unless a component on the class path can consume from the URI. */
    public static Feed of(Inbox inbox, String text) {
        Map<String, String> defaults = new HashMap<>();
        if (CamelUri.isOfFiles(text)) {
            defaults.putAll(FOR_FILES);
            defaults.putAll(text.startsWith("file:") ? Map.of() : FOR_SERVERS);
            if (!CamelUri.has(text, "move") && !CamelUri.has(text, "noop")) {
                // It would otherwise be taken again at every poll.
                defaults.put("delete", "true");
            }
        }
        CamelUri uri = CamelUri.with(text, defaults);
        return new Feed(inbox, uri, uri.requireConsumer().orElse(null));
    }
}
