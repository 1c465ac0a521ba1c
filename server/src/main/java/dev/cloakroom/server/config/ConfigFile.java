package dev.cloakroom.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.io.Failures;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringSubstitutor;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.ComposerException;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/**
 * A YAML configuration file, with the folder and the environment variables that its values can refer to. No error
 * quotes a line, which may hold a secret.
 *
 * @param inputFiles the values that name a file which is read together with the configuration
 */
record ConfigFile(Path file, String name, Map<String, String> environment, Set<Node> inputFiles) {
    /** The name that is used when there is no configuration file. */
    static final String DEFAULTS = "The defaults";

    /** Follows the advice to write a reference, whose braces YAML would misread there. */
    static final String QUOTE_ADVICE = ", and put the value in quotes if it is inside { } or [ ]";

    /** A value such as <code>{date}/{name}</code>, <code>${HOME}</code> or {@code *.csv}, which YAML reads as its own syntax. */
    private static final Pattern UNQUOTED_SPECIAL = Pattern.compile(":\\s+\\{[^\\s{}]+}|\\$\\{|[-:,\\[]\\s*\\*");

    private static final String FILE_PREFIX = "file:";

    ConfigFile(Path file, String name, Map<String, String> environment) {
        // Weak, because each reload parses the file into new nodes.
        this(file, name, environment, Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>())));
    }

    /** Parses the default value of a section, with paths that are relative to the data folder. */
    static YamlValue defaultSection(Path data, String key, String yaml) {
        return requireNonNull(new ConfigFile(data.resolve("defaults"), DEFAULTS, Map.of())
                .parse(key + ": " + yaml)
                .asMap()
                .get(key));
    }

    /** Returns a copy with the same folder and environment but another name, for YAML that is stored elsewhere. */
    ConfigFile withName(String other) {
        return new ConfigFile(file, other, environment);
    }

    boolean isFile() {
        return !name.equals(DEFAULTS);
    }

    YamlValue root() {
        return compose(() -> Files.newInputStream(file));
    }

    YamlValue parse(String yaml) {
        return compose(() -> new ByteArrayInputStream(yaml.getBytes(StandardCharsets.UTF_8)));
    }

    private YamlValue compose(IOSupplier<InputStream> text) {
        String yaml = "";
        try (InputStream bytes = text.get()) {
            LoadSettings settings =
                    LoadSettings.builder().setSchema(new CoreSchema()).build();
            yaml = IOUtils.toString(new YamlUnicodeReader(bytes));
            PastedTextCheck.checkLines(this, yaml);
            return new YamlValue(
                    this, "", 1, new Compose(settings).composeString(yaml).orElse(null), null);
        } catch (CharacterCodingException e) {
            throw new ConfigException(name + " cannot be read: it is not text in UTF-8. Save it as UTF-8.");
        } catch (IOException e) {
            throw new ConfigException("The configuration cannot be read: " + Failures.describe(e) + ".");
        } catch (ComposerException e) {
            throw error(
                    line(e.getProblemMark()),
                    "this is a second document, or an alias that is not defined."
                            + " Put a value that starts with * in quotes");
        } catch (MarkedYamlEngineException e) {
            String start = e.getContextMark()
                    .map(mark -> " (" + e.getContext() + " that starts on line " + (mark.getLine() + 1) + ")")
                    .orElse("");
            boolean needsQuotes =
                    yaml.lines().skip(line(e.getProblemMark()) - 1L).limit(1).anyMatch(UNQUOTED_SPECIAL.asPredicate());
            throw error(
                    line(e.getProblemMark()),
                    "this is not YAML: " + e.getProblem() + start
                            + (needsQuotes ? ". Put a value that has * or { in quotes" : ""));
        } catch (YamlEngineException e) {
            throw new ConfigException(name + " cannot be read: " + Failures.describe(e) + ".");
        }
    }

    YamlValue empty() {
        return new YamlValue(this, "", 1, null, null);
    }

    Path resolve(String path) {
        if (path.equals("~") || path.startsWith("~/")) {
            throw new IllegalArgumentException(
                    "starts with ~, which only a shell expands. Write ${HOME}" + QUOTE_ADVICE);
        }
        try {
            return file.toAbsolutePath().resolveSibling(path).normalize();
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException("is not a valid path in this locale: " + e.getReason(), e);
        }
    }

    /**
     * Replaces references such as <code>${NAME}</code> with their values. The values are not searched for further
     * references.
     */
    String expand(String text) {
        StringSubstitutor references = new StringSubstitutor(this::lookUp);
        references.setValueDelimiterMatcher(null).setDisableSubstitutionInValues(true);
        return references.replace(text);
    }

    ConfigException error(int line, String message) {
        return new ConfigException(name + ", line " + line + ": " + message + (message.endsWith("?") ? "" : "."));
    }

    static int line(Optional<Mark> mark) {
        return mark.map(Mark::getLine).orElse(0) + 1;
    }

    /** Reads a file that the configuration refers to, without its trailing line breaks. */
    static String readText(Path file) {
        try (InputStream bytes = BOMInputStream.builder().setPath(file).get()) {
            return StringUtils.stripEnd(IOUtils.toString(new InputStreamReader(bytes, UTF_8.newDecoder())), "\r\n");
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(
                    "refers to a file that cannot be read as UTF-8. Save it in that encoding", e);
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "refers to a file that cannot be read as UTF-8: " + Failures.describe(e), e);
        }
    }

    private String lookUp(String reference) {
        if (reference.startsWith(FILE_PREFIX)) {
            return readText(resolve(reference.substring(FILE_PREFIX.length())));
        }
        String[] nameAndDefault = reference.split(":-", 2);
        String value = environment.get(nameAndDefault[0]);
        if (nameAndDefault.length == 2 && (value == null || value.isEmpty())) {
            return nameAndDefault[1];
        }
        if (value == null) {
            throw new IllegalArgumentException("refers to the variable " + nameAndDefault[0] + ", which is not set");
        }
        return value;
    }
}
