package dev.cloakroom.server.config;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/**
 * The texts that a configuration was read from, with which another can be read and compared. Its <em>routing</em> is what
 * can change while a node runs: inboxes, outlets, rules and tokens.
 */
public final class Origin {
    static final List<String> ROUTING = List.of("inboxes", "outlets", "rules", "tokens");

    private static final Map<String, String> NAMED = Map.of("inboxes", "Inbox", "outlets", "Outlet", "tokens", "Token");

    /** What a file without these sections stands for, as far as a list of changes needs to know. */
    private static final Map<String, String> IMPLIED =
            Map.of("inboxes", "default: {}", "outlets", "out: { type: folder, path: cloakroom-data/out }");

    final Value file;
    final Value routing;
    final Config.Overrides overrides;

    /** Whether its routing is the one that the node runs with. A central node's file has yet to meet the stored one. */
    final boolean isFinal;

    /** A digest of each setting as it was when it was read, references and files included, by the setting's path. */
    private final Map<String, String> digests = new HashMap<>();

    Origin(Value file, Value routing, Config.Overrides overrides, boolean isFinal) {
        this.file = file;
        this.routing = routing;
        this.overrides = overrides;
        this.isFinal = isFinal;
    }

    /** To be called once it has proved valid. The files that it refers to may change later. */
    Origin fingerprinted() {
        for (String section : ROUTING) {
            remember(part(routing, section));
            if (NAMED.containsKey(section)) {
                for (Value named : part(routing, section).entries().values()) {
                    remember(named);
                    named.entries().values().forEach(this::remember);
                }
            }
        }
        file.entries().values().stream()
                .filter(value -> !ROUTING.contains(value.path()))
                .forEach(this::remember);
        return this;
    }

    private void remember(Value setting) {
        digests.computeIfAbsent(setting.path(), path -> DigestUtils.sha256Hex(setting.shape(true)));
    }

    /** The same file with other routing. The node's own settings keep the digests of its start. */
    private Origin withRouting(Value other) {
        Origin next = new Origin(file, other, overrides, true);
        next.digests.putAll(digests);
        next.digests.keySet().removeIf(path -> ROUTING.contains(StringUtils.substringBefore(path, '.')));
        return next;
    }

    private boolean differsFrom(Origin other, String path) {
        return !Objects.equals(digests.get(path), other.digests.get(path));
    }

    /** The text of a file's bytes, as YAML tells their encoding. */
    public static String decode(byte[] yaml) {
        try (Reader text = new YamlUnicodeReader(new ByteArrayInputStream(yaml))) {
            return IOUtils.toString(text);
        } catch (IOException e) {
            throw new ConfigException("The configuration is not text in UTF-8. Save it as that.");
        }
    }

    /** This node's own settings, with the routing of a central configuration, or with their own if there is none. */
    public Config with(@Nullable String central) {
        Value text = central == null
                ? file
                : file.source().named("The central configuration").parse(central);
        if (central != null) {
            text.entries().forEach((key, value) -> {
                if (!ROUTING.contains(key)) {
                    throw value.wrong(
                            "has no place here. A central configuration holds only " + String.join(", ", ROUTING));
                }
            });
            require(text, section -> true);
        }
        return ConfigReader.read(withRouting(text));
    }

    /** The same settings, with the routing that the file has now. A node that was given no file keeps what it has. */
    public Config reread(Consumer<String> warnings) {
        if (!file.source().isFile()) {
            return with(null);
        }
        Value now = file.source().root();
        Origin fresh = ConfigReader.read(new Origin(now, now, overrides, true)).origin();
        require(now, routing.entries()::containsKey);
        keys(file, now)
                .filter(key -> !ROUTING.contains(key) && differsFrom(fresh, key))
                .forEach(key -> warnings.accept("The change of " + key + " takes effect only at the next start"));
        return ConfigReader.read(withRouting(now));
    }

    /** A section that is forgotten must not turn messages to a default that nobody looks at. */
    private static void require(Value routing, Predicate<String> isNeeded) {
        for (String section : ROUTING) {
            if (IMPLIED.containsKey(section)
                    && isNeeded.test(section)
                    && !routing.entries().containsKey(section)) {
                throw routing.wrong("needs its " + section + ", since it replaces all that the node has");
            }
        }
    }

    /** Whether an outlet's settings were the same in both, once their references were filled in. */
    public boolean hasSameOutlet(String name, Origin other) {
        return !differsFrom(other, "outlets." + name);
    }

    /** A sentence for each thing that is written otherwise in the next, or refers to other content. It names keys, and no value. */
    public List<String> changesTo(Origin next) {
        return changes(routing, next, path -> differsFrom(next, path));
    }

    /** As that, from a central configuration that this node may not have taken up, or else from its own. */
    public List<String> changes(@Nullable String central, Origin next) {
        return changes(central == null ? routing : file.source().parse(central), next, path -> false);
    }

    private static List<String> changes(Value routing, Origin next, Predicate<String> hasNewContent) {
        List<String> changes = new ArrayList<>();
        for (String section : ROUTING) {
            Value before = inEffect(routing, section);
            Value after = inEffect(next.routing, section);
            if (NAMED.containsKey(section)) {
                keys(before, after)
                        .filter(name -> differ(before, after, name) || hasNewContent.test(section + "." + name))
                        .forEach(name -> changes.add(NAMED.get(section) + " " + name + " "
                                + change(
                                        before,
                                        after,
                                        name,
                                        key -> hasNewContent.test(section + "." + name + "." + key))
                                + "."));
            } else if (differ(routing, next.routing, section) || hasNewContent.test(section)) {
                changes.add("The rules are changed.");
            }
        }
        return changes;
    }

    private static Value inEffect(Value routing, String section) {
        return Optional.ofNullable(routing.entries().get(section))
                .orElseGet(() -> routing.source().parse(IMPLIED.getOrDefault(section, "")));
    }

    private static String change(Value before, Value after, String name, Predicate<String> hasNewContent) {
        if (!before.entries().containsKey(name)) {
            return "is added";
        }
        Value old = part(before, name);
        Value fresh = part(after, name);
        return after.entries().containsKey(name)
                ? keys(old, fresh)
                        .filter(key -> differ(old, fresh, key) || hasNewContent.test(key))
                        .collect(Collectors.joining(", ", "changes its ", ""))
                : "is removed";
    }

    private static Stream<String> keys(Value one, Value other) {
        return Stream.concat(one.entries().keySet().stream(), other.entries().keySet().stream())
                .distinct();
    }

    private static boolean differ(Value one, Value other, String key) {
        Function<Value, Optional<String>> shape =
                mapping -> Optional.ofNullable(mapping.entries().get(key)).map(value -> value.shape(false));
        return !shape.apply(one).equals(shape.apply(other));
    }

    static Value part(Value mapping, String key) {
        return mapping.entries().getOrDefault(key, new Value(mapping.source(), key, mapping.line(), null));
    }
}
