package dev.cloakroom.connectors.watch;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A case-insensitive pattern for a file name. */
public final class Glob {
    private static final Pattern ESCAPED_OR_GROUPED = Pattern.compile("\\\\.|\\[.*?]|\\{.*?}");

    /** Matches a separator, or a space that is followed by a second pattern for an extension. */
    private static final Pattern SEVERAL_PATTERNS = Pattern.compile("[,;|]|\\.\\w+\\s+\\*");

    private static final Pattern SPACE_AFTER_COMMA = Pattern.compile("\\{[^}]*,\\s");

    private final String text;
    private final PathMatcher matcher;

    /** Throws {@link IllegalArgumentException} unless the text is a single valid pattern. */
    public Glob(String text) {
        this.text = text;
        try {
            matcher = FileSystems.getDefault().getPathMatcher("glob:" + normalize(text));
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("is not a pattern such as \"*.xml\": " + e.getDescription(), e);
        }
        if (text.contains("/")) {
            throw new IllegalArgumentException(
                    "must be a pattern for a name, such as \"*.xml\". To watch subfolders, set recursive");
        }
        if (SEVERAL_PATTERNS
                .matcher(ESCAPED_OR_GROUPED.matcher(text).replaceAll("x"))
                .find()) {
            throw new IllegalArgumentException("must be one pattern, or a list such as [\"*.csv\", \"*.txt\"]."
                    + " To match a comma, semicolon or bar, put it in brackets: [,]");
        }
        if (!text.equals(text.strip()) || SPACE_AFTER_COMMA.matcher(text).find()) {
            throw new IllegalArgumentException(
                    "has a space that would have to be in the file's name. Remove it, or write it as [ ]");
        }
    }

    /**
     * Returns whether this pattern includes the other one. It only matches the other's text as if that were a name.
     */
    boolean covers(Glob other) {
        return matches(other.text);
    }

    boolean matches(String name) {
        return matcher.matches(Path.of(normalize(name)));
    }

    /** macOS writes accented letters in decomposed form. */
    private static String normalize(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    }
}
