package dev.cloakroom.server.config;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.engine.plugin.PluginException;
import dev.cloakroom.engine.plugin.PluginKind;
import dev.cloakroom.engine.plugin.Plugins;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the provider for a {@code type} in the configuration, and has it parse its settings. */
final class PluginSettingsReader {
    private final Plugins plugins;
    private final FolderOverlapCheck folders;
    private final Path data;
    private final Map<String, String> failures = new LinkedHashMap<>();

    /**
     * The result of reading one outlet, store or step.
     *
     * @param settings its keys, from which the caller reads those that all types have
     */
    record Parsed<D>(String type, YamlSection settings, D definition) {}

    PluginSettingsReader(Plugins plugins, FolderOverlapCheck folders, Path data) {
        this.plugins = plugins;
        this.folders = folders;
        this.data = data;
    }

    /** Loads the plug-ins, with those in the folder that the file's key {@code plugins} names. */
    static Plugins load(YamlValue file) {
        YamlValue setting = file.asMap().get("plugins");
        try {
            return Plugins.load(setting == null ? null : setting.asPath());
        } catch (IOException e) {
            throw requireNonNull(setting).error("must be a folder of jars: " + Failures.describe(e));
        }
    }

    /** The section, or its default if it is empty. Paths in the default are relative to the data folder. */
    YamlValue orDefault(YamlValue section, String key, String defaultYaml) {
        return section.asMap().isEmpty() ? ConfigFile.defaultSection(data, key, defaultYaml) : section;
    }

    <D> Collection<Plugins.Type<D>> types(PluginKind<D> kind) {
        return plugins.types(kind).values();
    }

    /** The errors that {@link #readOrUseFallback} has tolerated. */
    Map<String, String> failures() {
        return Collections.unmodifiableMap(failures);
    }

    /** Reads a mapping with a {@code type}, the common keys, and the keys of that type. */
    <D> Parsed<D> read(PluginKind<D> kind, YamlValue value, List<String> commonKeys) {
        return read(kind, value, commonKeys, failure -> {
            throw failure;
        });
    }

    /**
     * As {@link #read}, but a faulty plug-in does not make the configuration invalid. The substitute gets the error
     * message, and takes the plug-in's place.
     */
    <D> Parsed<D> readOrUseFallback(
            PluginKind<D> kind, YamlValue value, List<String> commonKeys, Function<String, D> substitute) {
        return read(kind, value, commonKeys, failure -> {
            String message = String.valueOf(failure.getMessage());
            failures.put(value.path(), message);
            return substitute.apply(message);
        });
    }

    /** Parses a mapping with the type's provider. The other keys are allowed too. */
    <D> D parse(Plugins.Type<D> type, YamlValue value, List<String> otherKeys) {
        try {
            return plugins.parse(type, section(value, otherKeys, type.keys().stream()));
        } catch (PluginException e) {
            throw pluginFailed(value, type, e);
        }
    }

    private <D> Parsed<D> read(
            PluginKind<D> kind,
            YamlValue value,
            List<String> commonKeys,
            Function<ConfigException, D> onPluginFailure) {
        Map<String, Plugins.Type<D>> types = plugins.types(kind);
        // Without a type, a misspelt key is the more helpful error.
        YamlValue typeKey = Optional.ofNullable(value.asMap().get("type"))
                .orElseGet(() -> section(
                                value, commonKeys, types.values().stream().flatMap(type -> type.keys().stream()))
                        .require("type"));
        String typed = typeKey.asString();
        if (!plugins.problems().isEmpty() && types.keySet().stream().noneMatch(typed::equalsIgnoreCase)) {
            ConfigException failure = typeKey.error("must be one of: " + String.join(", ", types.keySet())
                    + ". It may be in a plug-in that was not loaded. " + String.join(" ", plugins.problems())
                    + " Fix that, and restart the node");
            return new Parsed<>(
                    typed, section(value, commonKeys, value.asMap().keySet().stream()), onPluginFailure.apply(failure));
        }
        Plugins.Type<D> type = requireNonNull(types.get(typeKey.oneOf(types.keySet())));
        YamlSection settings = section(value, commonKeys, type.keys().stream());
        try {
            return new Parsed<>(type.name(), settings, plugins.parse(type, settings));
        } catch (PluginException e) {
            return new Parsed<>(type.name(), settings, onPluginFailure.apply(pluginFailed(value, type, e)));
        }
    }

    private YamlSection section(YamlValue value, List<String> commonKeys, Stream<String> typeKeys) {
        return new YamlSection(
                value.claimingFrom(folders),
                Stream.concat(commonKeys.stream(), typeKeys).distinct().toList());
    }

    private static ConfigException pluginFailed(YamlValue value, Plugins.Type<?> type, PluginException cause) {
        return value.error(
                "cannot be read by the plug-in for " + type.name() + " in " + type.jar() + ": " + cause.getMessage());
    }
}
