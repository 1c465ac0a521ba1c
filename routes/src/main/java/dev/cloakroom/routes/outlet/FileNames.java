package dev.cloakroom.routes.outlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.routes.Refusal;
import dev.cloakroom.routes.Step;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Facts;
import dev.cloakroom.staging.folder.Target;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Chooses where below a folder a message goes. No value can add a segment to the path, or lead out of it. */
public final class FileNames {
    static final String FILE_EXISTS = "file-exists";

    private final List<Template> segments;

    /** Throws {@link IllegalArgumentException} if the pattern is not a relative path of templates. */
    public FileNames(String pattern) {
        List<String> parts = List.of(pattern.split("/", -1));
        if (!parts.stream().allMatch(Target::isSegment)) {
            throw new IllegalArgumentException("must be a path below the outlet's folder, such as \"{date}/{name}\"");
        }
        segments = parts.stream().map(Template::new).toList();
    }

    /** What to do when the name is taken. */
    public enum IfExists {
        FAIL,
        OVERWRITE,
        RENAME
    }

    Target of(Facts message) throws Refusal {
        List<String> path = new ArrayList<>();
        for (Template template : segments) {
            String segment = template.fill(message, value -> value.replaceAll("[/\\\\\\p{Cc}]", "_"));
            if (bytes(segment) > Names.MAX_BYTES) {
                throw Refusal.forGood(
                        "bad-data",
                        "The outlet's fileName makes a name of " + bytes(segment) + " bytes, and a file's can have "
                                + Names.MAX_BYTES + ". Shorten fileName.");
            }
            path.add(Target.isSegment(segment) ? segment : "_" + segment);
        }
        return new Target(path);
    }

    /** The same path with the id before its extension, shortened to fit. */
    static Target withId(Target target, UUID id) {
        List<String> path = new ArrayList<>(target.segments());
        String name = path.remove(path.size() - 1);
        String mark = "-" + id;
        String extension = shortened(Template.extension(name), Names.MAX_BYTES - mark.length() - 1);
        path.add(shortened(Template.stem(name), Names.MAX_BYTES - mark.length() - bytes(extension)) + mark + extension);
        return new Target(path);
    }

    /** The names to try, in order. The last is for when two outlets share a folder, or a message is sent again. */
    static List<Target> candidates(Target target, IfExists ifExists, Attempt attempt) {
        return ifExists == IfExists.RENAME
                ? List.of(
                        target,
                        withId(target, attempt.message().id()),
                        withId(target, attempt.turn().deliveryId()))
                : List.of(target);
    }

    /** The journal's event, if the file has been given another name. */
    static List<Entry> renameEvents(Target wanted, String given, Attempt attempt) {
        return given.equals(wanted.toString())
                ? List.of()
                : List.of(Step.RENAMED
                        .of(
                                attempt.message(),
                                "The name was taken, so the file is delivered as " + Json.write(given) + ".")
                        .outlet(attempt.outlet()));
    }

    static Refusal taken(Target target, String folder) {
        return Refusal.forNow(
                FILE_EXISTS,
                Json.write(target.toString()) + " already exists in " + folder
                        + ". Take it away, or change the outlet's ifExists.");
    }

    private static String shortened(String text, int maxBytes) {
        CharBuffer fitting = CharBuffer.wrap(text);
        UTF_8.newEncoder().encode(fitting, ByteBuffer.allocate(maxBytes), true);
        return text.substring(0, fitting.position());
    }

    private static int bytes(String text) {
        return text.getBytes(UTF_8).length;
    }
}
