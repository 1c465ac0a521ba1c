package dev.cloakroom.connectors.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryEvent;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Builds a message's path below an outlet's folder from the {@code fileName} setting. No field value can lead outside the
 * folder, and only {@code {folder}} can add segments.
 */
public final class FileNameTemplate {
    public static final String FILE_EXISTS = "file-exists";

    /** A segment that stands for the subfolders from which the message came. */
    private static final String FOLDER = "{folder}";

    private static final int MAX_FOLDERS = 32;

    private final List<FieldTemplate> segments;

    /** The position of {@link #FOLDER} among the segments, or -1. */
    private final int folderIndex;

    /** Throws {@link IllegalArgumentException} if the pattern is not a relative path of templates. */
    public FileNameTemplate(String pattern, ZoneId zone) {
        List<String> parts = new ArrayList<>(List.of(pattern.split("/", -1)));
        if (!parts.stream().allMatch(RelativePath::isSegment)) {
            throw new IllegalArgumentException("must be a path below the outlet's folder, such as \"{date}/{name}\"");
        }
        folderIndex = parts.subList(0, parts.size() - 1).indexOf(FOLDER);
        if (folderIndex >= 0) {
            parts.remove(folderIndex);
        }
        if (String.join("/", parts).contains(FOLDER)) {
            throw new IllegalArgumentException("can have {folder} only once, as a whole segment before the name");
        }
        segments = parts.stream().map(part -> FieldTemplate.parse(part, zone)).toList();
    }

    /** What to do when a file with the same name exists. */
    public enum IfExists {
        FAIL,
        OVERWRITE,
        RENAME
    }

    public RelativePath pathFor(MessageMetadata message) throws DeliveryException {
        List<String> filled = new ArrayList<>();
        for (FieldTemplate template : segments) {
            filled.add(template.fill(message, FileNameTemplate::escape));
        }
        if (folderIndex >= 0) {
            filled.addAll(folderIndex, foldersOf(message));
        }
        List<String> path = new ArrayList<>();
        for (String segment : filled) {
            if (utf8Length(segment) > Names.MAX_BYTES) {
                throw DeliveryException.permanent(
                        "bad-data",
                        "The outlet's fileName produces a name of " + utf8Length(segment)
                                + " bytes, but the maximum is " + Names.MAX_BYTES + ". Shorten fileName.");
            }
            path.add(RelativePath.isSegment(segment) ? segment : "_" + segment);
        }
        return new RelativePath(path);
    }

    /**
     * Returns the same path with the id inserted before the extension. The name is shortened if it would be too long.
     */
    public static RelativePath withId(RelativePath target, UUID id) {
        List<String> path = new ArrayList<>(target.segments());
        String name = path.remove(path.size() - 1);
        String suffix = "-" + id;
        String extension = truncate(FieldTemplate.extension(name), Names.MAX_BYTES - suffix.length() - 1);
        path.add(truncate(FieldTemplate.stem(name), Names.MAX_BYTES - suffix.length() - utf8Length(extension))
                + suffix
                + extension);
        return new RelativePath(path);
    }

    /**
     * Returns the names to try, in order. The last is needed when two outlets share a folder, or when a message is
     * resent.
     */
    public static List<RelativePath> candidates(RelativePath target, IfExists ifExists, Attempt attempt) {
        return ifExists == IfExists.RENAME
                ? List.of(
                        target,
                        withId(target, attempt.message().id()),
                        withId(target, attempt.id().deliveryId()))
                : List.of(target);
    }

    /** Returns the journal event for a file that was delivered under another name, or none if it kept its name. */
    public static List<DeliveryEvent> renameEvents(RelativePath requested, String actual) {
        return actual.equals(requested.toString())
                ? List.of()
                : List.of(DeliveryEvent.info(
                        "renamed", "The name was taken, so the file is delivered as " + Json.write(actual) + "."));
    }

    public static DeliveryException fileExists(RelativePath target, String folder) {
        return DeliveryException.retryable(
                FILE_EXISTS,
                Json.write(target.toString()) + " already exists in " + folder
                        + ". Remove it, or change the outlet's ifExists.");
    }

    private static String escape(String value) {
        return value.replaceAll("[/\\\\\\p{Cc}]", "_");
    }

    /** The path of an archive's entry ends in its name, and that of a watched file does not. */
    private static List<String> foldersOf(MessageMetadata message) throws DeliveryException {
        List<String> folders = Stream.of(
                        message.properties().getOrDefault("path", "").split("/"))
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .map(FileNameTemplate::escape)
                .toList();
        if (folders.size() > MAX_FOLDERS) {
            throw DeliveryException.permanent(
                    "bad-data", "The message's path is more than " + MAX_FOLDERS + " folders deep.");
        }
        return message.properties().containsKey("archive") && !folders.isEmpty()
                ? folders.subList(0, folders.size() - 1)
                : folders;
    }

    private static String truncate(String text, int maxBytes) {
        CharBuffer chars = CharBuffer.wrap(text);
        UTF_8.newEncoder().encode(chars, ByteBuffer.allocate(maxBytes), true);
        return text.substring(0, chars.position());
    }

    private static int utf8Length(String text) {
        return text.getBytes(UTF_8).length;
    }
}
