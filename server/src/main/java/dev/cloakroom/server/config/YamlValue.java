package dev.cloakroom.server.config;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.spi.config.FolderUse;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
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
 * @param folders the folders that the configuration has claimed so far, or null where no folder can be claimed
 */
record YamlValue(
        ConfigFile configFile,
        String path,
        int line,
        @Nullable Node node,
        @Nullable FolderOverlapCheck folders) implements ConfigValue {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}");
    private static final Pattern SHELL_VARIABLE = Pattern.compile("(?<![^/:=@ ])\\$[A-Z][A-Z0-9_]+(?![^/:&@ ])");
    private static final Pattern VARIABLE_IN_PATH =
            Pattern.compile("(?<![^/])(\\$[A-Za-z_]\\w*|%[A-Za-z_]\\w*%)(?![^/\\\\])");

    @Override
    public <T> T parse(Function<String, T> parser) {
        if (isEmpty()) {
            throw error("has no value");
        }
        if (!(node instanceof ScalarNode scalar)) {
            throw error("must be a single value. Put one that starts with { or [ in quotes");
        }
        try {
            if (scalar.isPlain()) {
                PastedTextCheck.checkUnquoted(scalar.getValue());
            }
            if (SHELL_VARIABLE.matcher(scalar.getValue()).find()) {
                // The name is not quoted, since the value may be a password that only looks like a variable.
                throw new IllegalArgumentException("has a shell-style variable. Write ${NAME}" + ConfigFile.QUOTE_ADVICE
                        + ". Or read a value that really looks like that with ${file:PATH}");
            }
            return parser.apply(configFile.expand(scalar.getValue()));
        } catch (IllegalArgumentException e) {
            throw error(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public String asString() {
        return parse(Function.identity());
    }

    @Override
    public Path asPath() {
        Matcher variable = VARIABLE_IN_PATH.matcher(node instanceof ScalarNode scalar ? scalar.getValue() : "");
        if (variable.find()) {
            throw error("has " + variable.group() + ", which only a shell expands. Write ${"
                    + variable.group().replaceAll("[$%]", "") + "}" + ConfigFile.QUOTE_ADVICE);
        }
        return parse(text -> {
            if (text.isBlank()) {
                throw error("is empty");
            }
            return configFile.resolve(text);
        });
    }

    @Override
    public boolean asBoolean() {
        return oneOf(List.of("true", "false")).equals("true");
    }

    @Override
    public long asSize() {
        return parse(UnitParser::parseSize);
    }

    @Override
    public URI asBaseUrl() {
        return parse(ServerAddressReader::baseUrl);
    }

    @Override
    public Optional<DatabaseLogin> asDatabaseLogin() {
        return ServerAddressReader.database(this);
    }

    @Override
    public Path claimFolder(Path folder, FolderUse use) {
        // The path is, for example, outlets.NAME.path.
        return requireNonNull(folders).claim(use, path.split("\\.", -1)[1], folder, this);
    }

    @Override
    public Path asInputFile() {
        Path file = asPath();
        configFile.inputFiles().add(requireNonNull(node));
        return file;
    }

    @Override
    public String asFileContent() {
        Path file = asInputFile();
        return parse(unused -> ConfigFile.readText(file));
    }

    /** Returns a copy that registers its folders, and those of the values inside it, with this overlap check. */
    YamlValue claimingFrom(FolderOverlapCheck check) {
        return new YamlValue(configFile, path, line, node, check);
    }

    /** Returns an empty value that stands for a key which this mapping lacks. */
    YamlValue missingChild(String key) {
        return new YamlValue(configFile, key, line, null, folders);
    }

    @Override
    public int asInt(int min, int max) {
        String text = asString();
        if (!text.matches("0|[1-9]\\d{0,8}") || Integer.parseInt(text) < min || Integer.parseInt(text) > max) {
            throw error("must be a whole number from " + min + " to " + max);
        }
        return Integer.parseInt(text);
    }

    @Override
    public Duration asDuration() {
        return parse(UnitParser::parseDuration);
    }

    @Override
    public Duration asPositiveDuration() {
        if (asDuration().isZero()) {
            throw error("must be longer than zero");
        }
        return asDuration();
    }

    @Override
    public Duration asDurationUpToDays(int maxDays) {
        if (asPositiveDuration().compareTo(Duration.ofDays(maxDays)) > 0) {
            throw error("must be at most " + maxDays + "d");
        }
        return asDuration();
    }

    @Override
    public String oneOf(Collection<String> words) {
        String text = asString();
        return words.stream()
                .filter(text::equals)
                .findFirst()
                .or(() -> words.stream().filter(text::equalsIgnoreCase).findFirst())
                .orElseThrow(() -> error("must be one of: " + String.join(", ", words)));
    }

    @Override
    public <E extends Enum<E>> E oneOf(Class<E> type) {
        List<String> words = Stream.of(type.getEnumConstants())
                .map(word -> word.name().toLowerCase(Locale.ROOT))
                .toList();
        return Enum.valueOf(type, oneOf(words).toUpperCase(Locale.ROOT));
    }

    @Override
    public YamlSection asSection(String... keys) {
        return new YamlSection(this, List.of(keys));
    }

    /** Reads a name that the user chose. */
    String asName() {
        return requireName(asString());
    }

    private String requireName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw error("is not a valid name. Use up to 64 letters, digits, - and _, starting with a letter or digit");
        }
        return name;
    }

    /** Reads a mapping whose keys are names that the user chose. */
    <T> Map<String, T> asNamedMap(BiFunction<String, YamlValue, T> reader) {
        Map<String, T> results = new LinkedHashMap<>();
        asMap().forEach((name, value) -> {
            results.put(value.requireName(name), reader.apply(name, value));
        });
        return results;
    }

    @Override
    public List<YamlValue> asList() {
        if (isEmpty()) {
            return List.of();
        }
        if (!(node instanceof SequenceNode sequence)) {
            throw error("must be a list, with a - before each item");
        }
        List<YamlValue> items = new ArrayList<>();
        for (Node item : sequence.getValue()) {
            items.add(new YamlValue(
                    configFile, path + "." + (items.size() + 1), ConfigFile.line(item.getStartMark()), item, folders));
        }
        return items;
    }

    @Override
    public List<YamlValue> asListOrSingle() {
        return node instanceof ScalarNode && !isEmpty() ? List.of(this) : asList();
    }

    @Override
    public Map<String, YamlValue> asMap() {
        Map<String, YamlValue> entries = new LinkedHashMap<>();
        if (node instanceof MappingNode mapping) {
            for (NodeTuple entry : mapping.getValue()) {
                int keyLine = ConfigFile.line(entry.getKeyNode().getStartMark());
                if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                    throw configFile.error(keyLine, "a key must be a word. Put a value that starts with { in quotes");
                }
                YamlValue value = new YamlValue(
                        configFile,
                        path.isEmpty() ? key.getValue() : path + "." + key.getValue(),
                        keyLine,
                        entry.getValueNode(),
                        folders);
                YamlValue earlier = entries.put(key.getValue(), value);
                if (earlier != null) {
                    throw value.error("is also set on line " + earlier.line());
                }
            }
        } else if (!isEmpty()) {
            throw error("must hold keys and values, each written as key: value");
        }
        return entries;
    }

    /**
     * Returns a text that is equal for equal settings, regardless of their layout in the file. If {@code resolved} is
     * true, it also covers the values of references and the content of files.
     */
    String canonicalForm(boolean resolved) {
        if (node instanceof ScalarNode scalar) {
            return Json.write(resolved && !isEmpty() ? asString() + fileDigest() : scalar.getValue());
        }
        return node instanceof SequenceNode
                ? asList().stream()
                        .map(item -> item.canonicalForm(resolved))
                        .toList()
                        .toString()
                : asMap().entrySet().stream()
                        .map(entry -> entry.getKey() + ":" + entry.getValue().canonicalForm(resolved))
                        .sorted()
                        .collect(Collectors.joining(",", "{", "}"));
    }

    /** Returns a digest of the {@linkplain #canonicalForm resolved} value. */
    String digest() {
        return DigestUtils.sha256Hex(canonicalForm(true));
    }

    private String fileDigest() {
        try {
            return configFile.inputFiles().contains(node) && Files.isRegularFile(asPath())
                    ? new DigestUtils(DigestUtils.getSha256Digest()).digestAsHex(asPath())
                    : "";
        } catch (IOException e) {
            throw error("cannot be read: " + Failures.describe(e));
        }
    }

    @Override
    public boolean isEmpty() {
        return node == null || node.getTag().equals(Tag.NULL);
    }

    @Override
    public ConfigException error(String message) {
        return configFile.error(line, (path.isEmpty() ? "the file" : path) + " " + message);
    }
}
