package dev.cloakroom.connectors.camel.source;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.connectors.watch.FolderSourceDefinition;
import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.SourceContext;
import dev.cloakroom.spi.source.SourceDefinition;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a Camel source, which is a consumer endpoint that brings payloads to an inbox.
 *
 * @param folder the local folder that the endpoint consumes from, or null if there is none
 * @param keepOriginals how long a file that is removed from that folder is kept, in case its writer continues
 * @param verifyOriginals whether a file is renamed and read again before it is deleted or moved
 */
public record CamelSourceDefinition(
        CamelUri uri, @Nullable Path folder, Duration keepOriginals, boolean verifyOriginals)
        implements SourceDefinition {
    private static final Duration SETTLE_TIME = Duration.ofSeconds(10);

    /** Camel's defaults would take files that are still being written, skip empty ones, and poll twice a second. */
    private static final Map<String, String> FILE_DEFAULTS = Map.of(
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

    /** Camel's defaults would hold each file in memory, and treat a failed login as an empty folder. */
    private static final Map<String, String> REMOTE_DEFAULTS =
            Map.of("streamDownload", "true", "stepwise", "false", "throwExceptionOnConnectFailed", "true");

    /** Like {@link #of(String, Duration, boolean)}, with the default settings. */
    public static CamelSourceDefinition of(String text) {
        return of(text, FolderSourceDefinition.DEFAULT_KEEP_ORIGINALS, true);
    }

    /**
     * Adds the default options to a URI.
     *
     * @throws IllegalArgumentException unless a component on the class path can consume from the URI
     */
    public static CamelSourceDefinition of(String text, Duration keepOriginals, boolean verifyOriginals) {
        Map<String, String> defaults = new HashMap<>();
        if (CamelUri.isFileBased(text)) {
            if (CamelUri.hasOption(text, "preMove")) {
                throw new IllegalArgumentException("cannot have the option preMove, which leaves a file behind after a"
                        + " failure and lets the next of its name replace it. Remove it");
            }
            defaults.putAll(FILE_DEFAULTS);
            defaults.putAll(text.startsWith("file:") ? Map.of() : REMOTE_DEFAULTS);
            if (!CamelUri.hasOption(text, "move") && !CamelUri.hasOption(text, "noop")) {
                // Otherwise every poll would fetch the same file again.
                defaults.put("delete", "true");
            }
        }
        CamelUri uri = CamelUri.withDefaults(text, defaults);
        return new CamelSourceDefinition(uri, uri.requireConsumer().orElse(null), keepOriginals, verifyOriginals);
    }

    /** A local folder has the same location as a watch on it, because both use its kept originals. */
    @Override
    public String location() {
        return originals().map(FolderSourceDefinition::location).orElse(uri.text());
    }

    @Override
    public Optional<String> displayName() {
        return originals().map(FolderSourceDefinition::displayName).orElse(Optional.of(uri.serverOrScheme()));
    }

    @Override
    public Closeable start(Ingest ingest, SourceContext context) throws IOException {
        return start(ingest, context, System::nanoTime);
    }

    /** Starts the source with a ticker, which gives the nanoseconds that settle times are measured in. */
    Closeable start(Ingest ingest, SourceContext context, LongSupplier ticker) throws IOException {
        Closeable consumer = CamelSource.start(this, ingest, context, ticker);
        Optional<Closeable> watch = originals().map(originals -> originals.start(ingest, context, ticker));
        return () -> IOUtils.close(consumer, watch.orElse(null));
    }

    /** Returns the settings for watching the originals that are kept in the local folder, if there is one. */
    private Optional<FolderSourceDefinition> originals() {
        return Optional.ofNullable(folder)
                .map(path -> new FolderSourceDefinition(path, SETTLE_TIME, keepOriginals, List.of(), List.of()));
    }
}
