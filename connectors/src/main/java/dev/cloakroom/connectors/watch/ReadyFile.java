package dev.cloakroom.connectors.watch;

import dev.cloakroom.connectors.common.FieldTemplate;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The name of the file with which a writer says that another file in the same folder is complete. */
public final class ReadyFile {
    private static final Pattern TEMPLATE = Pattern.compile("([^{}/]*)\\{(name|stem)}([^{}/]*)");

    private final String prefix;
    private final boolean usesStem;
    private final String suffix;

    ReadyFile(String template) {
        Matcher parts = TEMPLATE.matcher(template);
        if (!parts.matches() || (parts.group(1) + parts.group(3)).isEmpty()) {
            throw new IllegalArgumentException(
                    "must be a name with {name} or {stem} and more text, such as \"{name}.done\"");
        }
        prefix = parts.group(1);
        usesStem = parts.group(2).equals("stem");
        suffix = parts.group(3);
    }

    /** Returns the path of a file's ready file, which may not exist. */
    Path of(Path file) {
        String name = file.getFileName().toString();
        return file.resolveSibling(prefix + (usesStem ? FieldTemplate.stem(name) : name) + suffix);
    }

    boolean isReadyFile(Path file) {
        String name = file.getFileName().toString();
        return name.length() > prefix.length() + suffix.length()
                && name.regionMatches(true, 0, prefix, 0, prefix.length())
                && name.regionMatches(true, name.length() - suffix.length(), suffix, 0, suffix.length());
    }
}
