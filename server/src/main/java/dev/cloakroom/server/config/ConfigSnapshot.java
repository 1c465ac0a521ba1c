package dev.cloakroom.server.config;

import dev.cloakroom.engine.plugin.Plugins;
import dev.cloakroom.spi.config.ConfigException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/**
 * The YAML that a configuration was read from. It is used to reload the configuration and to list the changes. The
 * <em>routing</em> is the part that can change while a node runs: inboxes, outlets, rules, tokens, single sign-on and alerts.
 */
public final class ConfigSnapshot {
    static final List<String> ROUTING = List.of("inboxes", "outlets", "rules", "tokens", "oidc", "alerts");

    private static final Map<String, String> ENTRY_LABELS =
            Map.of("inboxes", "Inbox", "outlets", "Outlet", "tokens", "Token", "alerts", "Alert receiver");

    /** The defaults of these sections, in as much detail as a list of changes needs. */
    private static final Map<String, String> DEFAULT_SECTIONS =
            Map.of("inboxes", "default: {}", "outlets", "out: { type: folder, path: cloakroom-data/out }");

    final YamlValue file;
    final YamlValue routing;
    final Config.Overrides overrides;

    /** Loaded once, when the node starts. */
    final Plugins plugins;

    /**
     * Whether this is the routing that the node runs with. False for a central node's file until the stored
     * configuration has been applied to it.
     */
    final boolean isFinal;

    /**
     * The digest of each setting at the time it was read, by the setting's path. It covers resolved references and the
     * content of files.
     */
    private final Map<String, String> digests = new HashMap<>();

    ConfigSnapshot(YamlValue file, YamlValue routing, Config.Overrides overrides, boolean isFinal, Plugins plugins) {
        this.plugins = plugins;
        this.file = file;
        this.routing = routing;
        this.overrides = overrides;
        this.isFinal = isFinal;
    }

    /**
     * Records the digests now, because the referenced files may change later. Call it once the configuration has been
     * validated.
     */
    ConfigSnapshot recordDigests() {
        for (String section : ROUTING) {
            recordDigest(childOrEmpty(routing, section));
            if (ENTRY_LABELS.containsKey(section)) {
                for (YamlValue named : childOrEmpty(routing, section).asMap().values()) {
                    recordDigest(named);
                    named.asMap().values().forEach(this::recordDigest);
                }
            }
        }
        file.asMap().values().stream()
                .filter(value -> !ROUTING.contains(value.path()))
                .forEach(this::recordDigest);
        return this;
    }

    /** Returns a digest of each setting, by the setting's path. A digest may cover a secret, and must be kept as private as that. */
    public Map<String, String> digests() {
        return new TreeMap<>(digests);
    }

    private void recordDigest(YamlValue setting) {
        digests.computeIfAbsent(setting.path(), path -> setting.digest());
    }

    /**
     * Returns a snapshot of the same file with other routing. The other settings keep the digests from the node's
     * startup.
     */
    private ConfigSnapshot withRouting(YamlValue other) {
        ConfigSnapshot next = new ConfigSnapshot(file, other, overrides, true, plugins);
        next.digests.putAll(digests);
        next.digests.keySet().removeIf(path -> ROUTING.contains(StringUtils.substringBefore(path, '.')));
        return next;
    }

    private boolean differsFrom(ConfigSnapshot other, String path) {
        return !Objects.equals(digests.get(path), other.digests.get(path));
    }

    /** Decodes a file's bytes, detecting their encoding by the rules of YAML. */
    public static String decode(byte[] yaml) {
        try (Reader text = new YamlUnicodeReader(new ByteArrayInputStream(yaml))) {
            return IOUtils.toString(text);
        } catch (IOException e) {
            throw new ConfigException("The configuration is not text in UTF-8. Save it as UTF-8.");
        }
    }

    /**
     * Returns this node's own settings with the routing of a central configuration. If that is null, the file's routing
     * is used.
     */
    public Config withCentralRouting(@Nullable String central) {
        YamlValue text = central == null
                ? file
                : file.configFile().withName("The central configuration").parse(central);
        if (central != null) {
            text.asMap().forEach((key, value) -> {
                if (!ROUTING.contains(key)) {
                    throw value.error(
                            "is not allowed here. A central configuration holds only " + String.join(", ", ROUTING));
                }
            });
            requireSections(text, section -> true);
        }
        return ConfigReader.read(withRouting(text));
    }

    /**
     * Returns the same settings with the routing that the file has now. A node without a file keeps its current
     * routing.
     */
    public Config reload(Consumer<String> warnings) {
        if (!file.configFile().isFile()) {
            return withCentralRouting(null);
        }
        YamlValue now = file.configFile().root();
        ConfigSnapshot fresh = ConfigReader.read(new ConfigSnapshot(now, now, overrides, true, plugins))
                .snapshot();
        requireSections(now, routing.asMap()::containsKey);
        keys(file, now)
                .filter(key -> !ROUTING.contains(key) && differsFrom(fresh, key))
                .forEach(key -> warnings.accept("The change of " + key + " takes effect only at the next start"));
        return ConfigReader.read(withRouting(now));
    }

    /**
     * Fails if a required section is missing. Otherwise a forgotten section would send messages to a default that
     * nobody monitors.
     */
    private static void requireSections(YamlValue routing, Predicate<String> isRequired) {
        for (String section : ROUTING) {
            if (DEFAULT_SECTIONS.containsKey(section)
                    && isRequired.test(section)
                    && !routing.asMap().containsKey(section)) {
                throw routing.error("needs its " + section + ", because it replaces all of the node's routing");
            }
        }
    }

    /**
     * Lists the changes from this snapshot to the next, one sentence each. A setting has changed if it is written
     * differently, or if it refers to different content. The sentences name keys, but never values.
     */
    public List<String> changesTo(ConfigSnapshot next) {
        return changes(routing, next, path -> differsFrom(next, path));
    }

    /**
     * Like {@link #changesTo}, but starts from a central configuration that this node may not have applied. If that is
     * null, it starts from this snapshot's routing.
     */
    public List<String> changes(@Nullable String central, ConfigSnapshot next) {
        return changes(central == null ? routing : file.configFile().parse(central), next, path -> false);
    }

    private static List<String> changes(YamlValue routing, ConfigSnapshot next, Predicate<String> hasNewContent) {
        List<String> changes = new ArrayList<>();
        for (String section : ROUTING) {
            YamlValue before = sectionOrDefault(routing, section);
            YamlValue after = sectionOrDefault(next.routing, section);
            if (ENTRY_LABELS.containsKey(section)) {
                keys(before, after)
                        .filter(name -> differ(before, after, name) || hasNewContent.test(section + "." + name))
                        .forEach(name -> changes.add(ENTRY_LABELS.get(section) + " " + name + " "
                                + describeChange(
                                        before,
                                        after,
                                        name,
                                        key -> hasNewContent.test(section + "." + name + "." + key))
                                + "."));
            } else if (differ(routing, next.routing, section) || hasNewContent.test(section)) {
                changes.add(section.equals("oidc") ? "Single sign-on is changed." : "The rules are changed.");
            }
        }
        return changes;
    }

    private static YamlValue sectionOrDefault(YamlValue routing, String section) {
        return Optional.ofNullable(routing.asMap().get(section))
                .orElseGet(() -> routing.configFile().parse(DEFAULT_SECTIONS.getOrDefault(section, "")));
    }

    private static String describeChange(
            YamlValue before, YamlValue after, String name, Predicate<String> hasNewContent) {
        if (!before.asMap().containsKey(name)) {
            return "is added";
        }
        YamlValue old = childOrEmpty(before, name);
        YamlValue fresh = childOrEmpty(after, name);
        return after.asMap().containsKey(name)
                ? keys(old, fresh)
                        .filter(key -> differ(old, fresh, key) || hasNewContent.test(key))
                        .collect(Collectors.joining(", ", "changes its ", ""))
                : "is removed";
    }

    private static Stream<String> keys(YamlValue one, YamlValue other) {
        return Stream.concat(one.asMap().keySet().stream(), other.asMap().keySet().stream())
                .distinct();
    }

    private static boolean differ(YamlValue one, YamlValue other, String key) {
        Function<YamlValue, Optional<String>> shape =
                mapping -> Optional.ofNullable(mapping.asMap().get(key)).map(value -> value.canonicalForm(false));
        return !shape.apply(one).equals(shape.apply(other));
    }

    static YamlValue childOrEmpty(YamlValue mapping, String key) {
        return mapping.asMap().getOrDefault(key, mapping.missingChild(key));
    }
}
