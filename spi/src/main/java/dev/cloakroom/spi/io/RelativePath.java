package dev.cloakroom.spi.io;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.cloakroom.protocol.PercentEncoding;
import java.net.URI;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;

/** A path inside a folder. It cannot escape the folder, and its name has the same bytes in every locale. */
public record RelativePath(List<String> segments) {

    /** The subfolder in which a node keeps its own files. No path leads into it. */
    public static final String WORK_FOLDER = ".cloakroom";

    public RelativePath {
        segments = List.copyOf(segments);
        if (segments.isEmpty() || !segments.stream().allMatch(RelativePath::isSegment)) {
            throw new IllegalArgumentException("Not a path below a folder: " + segments);
        }
    }

    public static RelativePath of(String... segments) {
        return new RelativePath(List.of(segments));
    }

    /**
     * Whether the text is a valid path segment. The length is not checked, since that limit depends on the file system.
     */
    public static boolean isSegment(String text) {
        return !text.isEmpty()
                && !text.equals(".")
                && !text.equals("..")
                && !text.equalsIgnoreCase(WORK_FOLDER)
                && text.indexOf('/') < 0
                && text.indexOf('\0') < 0;
    }

    public static RelativePath decode(String encoded) {
        return new RelativePath(Stream.of(encoded.split("/", -1))
                .map(segment -> PercentEncoding.decode(segment.getBytes(US_ASCII)))
                .toList());
    }

    public String encoded() {
        return segments.stream().map(PercentEncoding::encode).collect(joining("/"));
    }

    /**
     * Resolves this path in a folder. Unless it is plain ASCII, it uses a URI, whose escapes are bytes. The encoding of a string would depend on
     * the JVM's locale.
     */
    public Path resolveIn(Path folder) {
        String path = toString();
        if (path.chars().allMatch(character -> character < 0x80)) {
            return folder.toAbsolutePath().resolve(path);
        }
        String base = folder.toUri().toString();
        return folder.getFileSystem()
                .provider()
                .getPath(URI.create(base + (base.endsWith("/") ? "" : "/") + encoded()));
    }

    /** Returns a key that is equal for all spellings that a file system might treat as the same name. */
    public UUID key() {
        return UUID.nameUUIDFromBytes(Normalizer.normalize(toString(), Normalizer.Form.NFC)
                .toLowerCase(Locale.ROOT)
                .getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return String.join("/", segments);
    }
}
