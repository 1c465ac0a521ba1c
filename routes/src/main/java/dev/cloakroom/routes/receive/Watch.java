package dev.cloakroom.routes.receive;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.PatternSyntaxException;

/**
 * A folder from which an inbox takes files.
 *
 * @param settle how long a file must stay unchanged
 */
public record Watch(Inbox inbox, Path path, Duration settle, List<Glob> include, List<Glob> exclude) {
    /** A pattern for a file's name, in any case. */
    public static final class Glob {
        private final PathMatcher matcher;

        /** Throws {@link IllegalArgumentException} unless the text is one. */
        public Glob(String text) {
            try {
                matcher = FileSystems.getDefault().getPathMatcher("glob:" + text.toLowerCase(Locale.ROOT));
            } catch (PatternSyntaxException e) {
                throw new IllegalArgumentException("is not a pattern such as \"*.xml\": " + e.getDescription(), e);
            }
            if (text.contains("/")) {
                throw new IllegalArgumentException(
                        "must be a pattern for a name, such as \"*.xml\". Subfolders are not watched");
            }
        }
    }

    boolean wants(Path file) {
        Path name = Path.of(file.getFileName().toString().toLowerCase(Locale.ROOT));
        return include.stream().anyMatch(glob -> glob.matcher.matches(name))
                && exclude.stream().noneMatch(glob -> glob.matcher.matches(name));
    }
}
