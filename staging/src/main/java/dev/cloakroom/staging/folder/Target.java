package dev.cloakroom.staging.folder;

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

/** A path below a folder. It cannot lead out of it, and names the same bytes under any locale. */
public record Target(List<String> segments) {

    public Target {
        segments = List.copyOf(segments);
        if (segments.isEmpty() || !segments.stream().allMatch(Target::isSegment)) {
            throw new IllegalArgumentException("Not a path below a folder: " + segments);
        }
    }

    public static Target of(String... segments) {
        return new Target(List.of(segments));
    }

    /** Whether the text can stand between two slashes. Its length is for the file system to judge. */
    public static boolean isSegment(String text) {
        return !text.isEmpty()
                && !text.equals(".")
                && !text.equals("..")
                && !text.equalsIgnoreCase(TransactionalFolder.WORK)
                && text.indexOf('/') < 0
                && text.indexOf('\0') < 0;
    }

    static Target decode(String encoded) {
        return new Target(Stream.of(encoded.split("/", -1))
                .map(segment -> PercentEncoding.decode(segment.getBytes(US_ASCII)))
                .toList());
    }

    String encoded() {
        return segments.stream().map(PercentEncoding::encode).collect(joining("/"));
    }

    /** Goes by way of a URI, whose escapes are bytes. A string would be encoded as the JVM's locale says. */
    Path in(Path folder) {
        String base = folder.toUri().toString();
        return folder.getFileSystem()
                .provider()
                .getPath(URI.create(base + (base.endsWith("/") ? "" : "/") + encoded()));
    }

    /** The same for all spellings that some file system takes for one name. */
    UUID key() {
        return UUID.nameUUIDFromBytes(Normalizer.normalize(toString(), Normalizer.Form.NFC)
                .toLowerCase(Locale.ROOT)
                .getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return String.join("/", segments);
    }
}
