package dev.cloakroom.connectors.promote;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A regular expression for a whole name. Each named group becomes a property. */
final class NamePattern {
    private static final Pattern GROUP = Pattern.compile("(?<!\\\\)\\(\\?<([a-zA-Z][a-zA-Z0-9]*)>");

    private final Pattern pattern;
    private final List<String> groups;

    NamePattern(String text) {
        try {
            pattern = Pattern.compile(text);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("is not a regular expression: " + e.getDescription(), e);
        }
        groups = GROUP.matcher(text).results().map(group -> group.group(1)).toList();
        if (groups.isEmpty()) {
            throw new IllegalArgumentException("needs a named group, as in (?<region>[a-z]+)-.*");
        }
    }

    List<String> keys() {
        return groups.stream().map(NamePattern::key).toList();
    }

    Map<String, String> find(String name) {
        Map<String, String> values = new HashMap<>();
        Matcher matcher = pattern.matcher(name);
        if (matcher.matches()) {
            groups.forEach(group -> values.compute(key(group), (key, earlier) -> matcher.group(group)));
        }
        return values;
    }

    private static String key(String group) {
        return group.toLowerCase(Locale.ROOT);
    }
}
