package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.CamelUri;
import java.util.HashMap;
import java.util.Map;

/** A Camel consumer endpoint that brings an inbox its payloads. */
public record Feed(Inbox inbox, CamelUri uri) {
    /** Camel's own would take files that are still being written, and skip empty ones. */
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
            "DEBUG");

    /** Camel's own would hold each file in memory, and log in twice a second. */
    private static final Map<String, String> FOR_SERVERS =
            Map.of("streamDownload", "true", "stepwise", "false", "delay", "5000");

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
        uri.requireConsumer();
        return new Feed(inbox, uri);
    }
}
