package dev.cloakroom.server.config;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.routes.Faults;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * One value in the configuration: a scalar, a list or a mapping. It knows its line, so that errors can name it. The
 * methods that convert it throw {@link ConfigException} if it has the wrong form.
 *
 * @param path the keys that lead to it, such as {@code inboxes.orders.store}
 */
record Value(Source source, String path, int line, @Nullable Node node) {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}");
    private static final Pattern SHELL_VARIABLE = Pattern.compile("(?<![^/:=@ ])\\$[A-Z][A-Z0-9_]+(?![^/:&@ ])");
    private static final Pattern VARIABLE_IN_PATH =
            Pattern.compile("(?<![^/])(\\$[A-Za-z_]\\w*|%[A-Za-z_]\\w*%)(?![^/\\\\])");

    /** The keys whose value is a file that is read together with the configuration. */
    private static final Pattern FILE_KEY = Pattern.compile(".*\\.(key|certificate|createWith|xslt)");

    /**
     * Resolves the references in a scalar, and passes it to the parser. To reject it, the parser throws an
     * {@link IllegalArgumentException} whose message is suitable for {@link #wrong}.
     */
    <T> T as(Function<String, T> parser) {
        if (isEmpty()) {
            throw wrong("has no value");
        }
        if (!(node instanceof ScalarNode scalar)) {
            throw wrong("must be a single value. Put one that starts with { or [ in quotes");
        }
        try {
            if (scalar.isPlain()) {
                PastedText.checkUnquoted(scalar.getValue());
            }
            if (SHELL_VARIABLE.matcher(scalar.getValue()).find()) {
                // The name is not quoted, since the value may be a password that only looks like a variable.
                throw new IllegalArgumentException("has a shell-style variable. Write ${NAME}" + Source.QUOTE_ADVICE
                        + ". Or read a value that really looks like that with ${file:PATH}");
            }
            return parser.apply(source.expand(scalar.getValue()));
        } catch (IllegalArgumentException e) {
            throw wrong(String.valueOf(e.getMessage()));
        }
    }

    /** Returns the scalar, with its references resolved. */
    String text() {
        return as(Function.identity());
    }

    /** Returns an absolute path. A relative one is resolved against the configuration file's folder. */
    Path file() {
        Matcher variable = VARIABLE_IN_PATH.matcher(node instanceof ScalarNode scalar ? scalar.getValue() : "");
        if (variable.find()) {
            throw wrong("has " + variable.group() + ", which only a shell expands. Write ${"
                    + variable.group().replaceAll("[$%]", "") + "}" + Source.QUOTE_ADVICE);
        }
        return as(text -> {
            if (text.isBlank()) {
                throw wrong("is empty");
            }
            return source.resolve(text);
        });
    }

    boolean flag() {
        return oneOf(List.of("true", "false")).equals("true");
    }

    /** Returns a whole number from 1 to {@code max}. */
    int count(int max) {
        return number(1, max);
    }

    /** Returns a whole number from {@code min} to {@code max}, inclusive. */
    int number(int min, int max) {
        String text = text();
        if (!text.matches("0|[1-9]\\d{0,8}") || Integer.parseInt(text) < min || Integer.parseInt(text) > max) {
            throw wrong("must be a whole number from " + min + " to " + max);
        }
        return Integer.parseInt(text);
    }

    Duration duration() {
        return as(Quantities::duration);
    }

    Duration positiveDuration() {
        if (duration().isZero()) {
            throw wrong("must be longer than zero");
        }
        return duration();
    }

    /** Returns a positive duration of at most {@code maxDays} days. */
    Duration durationUpTo(int maxDays) {
        if (positiveDuration().compareTo(Duration.ofDays(maxDays)) > 0) {
            throw wrong("must be at most " + maxDays + "d");
        }
        return duration();
    }

    /** Returns the allowed word that the value matches, ignoring case. An exact match is preferred. */
    String oneOf(Collection<String> words) {
        String text = text();
        return words.stream()
                .filter(text::equals)
                .findFirst()
                .or(() -> words.stream().filter(text::equalsIgnoreCase).findFirst())
                .orElseThrow(() -> wrong("must be one of: " + String.join(", ", words)));
    }

    <E extends Enum<E>> E oneOf(Class<E> type) {
        List<String> words = Stream.of(type.getEnumConstants())
                .map(word -> word.name().toLowerCase(Locale.ROOT))
                .toList();
        return Enum.valueOf(type, oneOf(words).toUpperCase(Locale.ROOT));
    }

    /** Reads a mapping that may have these keys and no other. */
    Section section(String... keys) {
        return new Section(this, List.of(keys));
    }

    /** Reads a mapping whose keys are names that the user chose. */
    <T> Map<String, T> named(BiFunction<String, Value, T> reader) {
        Map<String, T> results = new LinkedHashMap<>();
        entries().forEach((name, value) -> {
            if (!NAME.matcher(name).matches()) {
                throw value.wrong(
                        "is not a valid name. Use up to 64 letters, digits, - and _, starting with a letter or digit");
            }
            results.put(name, reader.apply(name, value));
        });
        return results;
    }

    /** Returns the items of a list. Errors number them from 1. */
    List<Value> items() {
        if (isEmpty()) {
            return List.of();
        }
        if (!(node instanceof SequenceNode sequence)) {
            throw wrong("must be a list, with a - before each item");
        }
        List<Value> items = new ArrayList<>();
        for (Node item : sequence.getValue()) {
            items.add(new Value(source, path + "." + (items.size() + 1), Source.line(item.getStartMark()), item));
        }
        return items;
    }

    /** Returns the items of a list, and treats a single scalar as a list of one. */
    List<Value> oneOrMore() {
        return node instanceof ScalarNode && !isEmpty() ? List.of(this) : items();
    }

    /** Returns the entries of a mapping in file order, and accepts any keys. */
    Map<String, Value> entries() {
        Map<String, Value> entries = new LinkedHashMap<>();
        if (node instanceof MappingNode mapping) {
            for (NodeTuple entry : mapping.getValue()) {
                int keyLine = Source.line(entry.getKeyNode().getStartMark());
                if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                    throw source.wrong(keyLine, "a key must be a word. Put a value that starts with { in quotes");
                }
                Value value = new Value(
                        source,
                        path.isEmpty() ? key.getValue() : path + "." + key.getValue(),
                        keyLine,
                        entry.getValueNode());
                Value earlier = entries.put(key.getValue(), value);
                if (earlier != null) {
                    throw value.wrong("is also set on line " + earlier.line());
                }
            }
        } else if (!isEmpty()) {
            throw wrong("must hold keys and values, each written as key: value");
        }
        return entries;
    }

    /**
     * Returns a text that is equal for equal settings, regardless of their layout in the file. If {@code resolved} is
     * true, it also covers the values of references and the content of files.
     */
    String shape(boolean resolved) {
        if (node instanceof ScalarNode scalar) {
            return Json.write(resolved && !isEmpty() ? text() + fileDigest() : scalar.getValue());
        }
        return node instanceof SequenceNode
                ? items().stream().map(item -> item.shape(resolved)).toList().toString()
                : entries().entrySet().stream()
                        .map(entry -> entry.getKey() + ":" + entry.getValue().shape(resolved))
                        .sorted()
                        .collect(Collectors.joining(",", "{", "}"));
    }

    private String fileDigest() {
        try {
            return FILE_KEY.matcher(path).matches() && Files.isRegularFile(file())
                    ? new DigestUtils(DigestUtils.getSha256Digest()).digestAsHex(file())
                    : "";
        } catch (IOException e) {
            throw wrong("cannot be read: " + Faults.describe(e));
        }
    }

    /** Whether the value is missing or null. An empty string, list or mapping does not count. */
    boolean isEmpty() {
        return node == null || node.getTag().equals(Tag.NULL);
    }

    /**
     * Returns an error that names the file, the line and this value's path. The message continues a sentence that
     * starts with the path, such as "must be longer than zero".
     */
    ConfigException wrong(String message) {
        return source.wrong(line, (path.isEmpty() ? "the file" : path) + " " + message);
    }
}
