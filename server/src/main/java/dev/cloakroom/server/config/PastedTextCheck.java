package dev.cloakroom.server.config;

import dev.cloakroom.spi.config.ConfigException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the characters that a word processor or a web page puts into pasted settings. YAML treats them as ordinary
 * letters, so they would end up unnoticed in a key, a path or a filter.
 */
final class PastedTextCheck {
    private static final Pattern COMMENT = Pattern.compile("(^|[ \t])#.*");

    /** Spaces other than the plain one, and format characters except the two joiners that some scripts need. */
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cf}&&[^ \\u200C\\u200D]]");

    private static final Pattern BULLET = Pattern.compile("^\\s*([\\p{Pd}•−&&[^-]])\\s");
    private static final Pattern CURLY_QUOTE = Pattern.compile("^[“”„‘’‚«»]");

    private PastedTextCheck() {}

    /** Throws {@link ConfigException} for the first line that has such a character outside a comment. */
    static void checkLines(ConfigFile source, String yaml) {
        List<String> lines = yaml.lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = COMMENT.matcher(lines.get(i)).replaceFirst("");
            Matcher invisible = INVISIBLE.matcher(line);
            if (invisible.find()) {
                int character = invisible.group().codePointAt(0);
                throw source.error(
                        i + 1,
                        String.format(
                                "column %d has an invisible character (%s), as pasted text often does."
                                        + " Delete it or type a plain space."
                                        + " If it is intended, write it as \\U%08X in double quotes",
                                invisible.start() + 1,
                                Character.getName(character).toLowerCase(Locale.ROOT),
                                character));
            }
            Matcher bullet = BULLET.matcher(line);
            if (bullet.find()) {
                throw source.error(
                        i + 1,
                        "this line starts with " + bullet.group(1) + ". Start a list item with a plain hyphen (-)");
            }
        }
    }

    /** Throws {@link IllegalArgumentException} if a value that YAML found unquoted was meant to be quoted. */
    static void checkUnquoted(String value) {
        if (CURLY_QUOTE.matcher(value).find()) {
            throw new IllegalArgumentException("is in curly quotes. Use straight quotes: \" or '");
        }
    }
}
