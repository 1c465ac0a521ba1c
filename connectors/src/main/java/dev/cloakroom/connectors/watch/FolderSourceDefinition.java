package dev.cloakroom.connectors.watch;

import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.SourceContext;
import dev.cloakroom.spi.source.SourceDefinition;
import java.io.Closeable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a watched folder, from which an inbox takes files.
 *
 * @param settle how long a file must stay unchanged
 * @param keepOriginals how long a received file is kept, in case its writer continues
 * @param include empty for the folder of a Camel source, where only the kept originals are watched
 */
public record FolderSourceDefinition(
        Path path,
        Duration settle,
        Duration keepOriginals,
        List<Glob> include,
        List<Glob> exclude,
        boolean isRecursive,
        @Nullable ReadyFile readyFile)
        implements SourceDefinition {
    public static final Duration DEFAULT_KEEP_ORIGINALS = Duration.ofHours(24);

    static final Duration DEFAULT_SETTLE = Duration.ofSeconds(30);

    static final List<Glob> DEFAULT_INCLUDE = List.of(new Glob("*"));
    static final List<Glob> DEFAULT_EXCLUDE =
            Stream.of(".*", "*.tmp", "*.part", "*.filepart").map(Glob::new).toList();

    public FolderSourceDefinition {
        path = path.toAbsolutePath();
        include = List.copyOf(include);
        exclude = List.copyOf(exclude);
    }

    /** Takes files from the folder itself, without ready files. */
    public FolderSourceDefinition(
            Path path, Duration settle, Duration keepOriginals, List<Glob> include, List<Glob> exclude) {
        this(path, settle, keepOriginals, include, exclude, false, null);
    }

    /** Takes all files except hidden and temporary ones, and keeps their originals for the default time. */
    public FolderSourceDefinition(Path path, Duration settle) {
        this(path, settle, DEFAULT_KEEP_ORIGINALS, DEFAULT_INCLUDE, DEFAULT_EXCLUDE);
    }

    @Override
    public String location() {
        return path.toString();
    }

    @Override
    public Optional<String> displayName() {
        return Optional.ofNullable(path.getFileName()).map(Path::toString);
    }

    @Override
    public Closeable start(Ingest ingest, SourceContext context) {
        return start(ingest, context, System::nanoTime);
    }

    /** Starts the source with a ticker, which gives the nanoseconds that settle times are measured in. */
    public Closeable start(Ingest ingest, SourceContext context, LongSupplier ticker) {
        return FolderSource.start(this, ingest, context, ticker);
    }

    boolean takesNewFiles() {
        return !include.isEmpty();
    }

    boolean accepts(Path file) {
        return matches(include, file) && !excludes(file) && (readyFile == null || !readyFile.isReadyFile(file));
    }

    boolean excludes(Path file) {
        return matches(exclude, file);
    }

    private static boolean matches(List<Glob> globs, Path file) {
        return globs.stream().anyMatch(glob -> glob.matches(file.getFileName().toString()));
    }
}
