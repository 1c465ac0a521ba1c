package dev.cloakroom.engine.plugin;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.Provider;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/**
 * The types of outlets, sources, stores and steps that a node has: the built-in ones, those on its class path, and those
 * in its plug-in folder. A provider that cannot be loaded is left out and reported, and the others still load.
 */
public final class Plugins {
    /** Generous, because a built-in provider compiles a stylesheet or starts Camel while it parses. */
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    /** A service file that cannot be read fails again at every step of a {@link ServiceLoader}. */
    private static final int MAX_PROBLEMS = 20;

    private final PluginInvoker calls;
    private final List<Type<?>> types = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();

    /**
     * One type, with what its provider declared when it was loaded.
     *
     * @param jar the file or folder that its provider came from
     */
    public record Type<D>(PluginKind<D> kind, String name, List<String> keys, String jar, Provider<D> provider) {}

    private Plugins(Duration timeout) {
        this.calls = new PluginInvoker(timeout);
    }

    /** Loads the providers on the class path, and those of the jars in a folder if one is given. */
    public static Plugins load(@Nullable Path folder) throws IOException {
        return load(folder, TIMEOUT);
    }

    static Plugins load(@Nullable Path folder, Duration timeout) throws IOException {
        Plugins plugins = new Plugins(timeout);
        ClassLoader loader = folder == null ? Plugins.class.getClassLoader() : plugins.classLoaderFor(folder);
        PluginKind.ALL.forEach(kind -> plugins.loadProviders(kind, loader));
        return plugins;
    }

    /** All types, grouped by kind. */
    public List<Type<?>> types() {
        return List.copyOf(types);
    }

    /** The types of one kind, sorted by name. */
    @SuppressWarnings("unchecked") // The kind determines the type argument.
    public <D> Map<String, Type<D>> types(PluginKind<D> kind) {
        Map<String, Type<D>> byName = new TreeMap<>();
        types.stream()
                .filter(type -> type.kind().equals(kind))
                .forEach(type -> byName.put(type.name(), (Type<D>) type));
        return byName;
    }

    /** A sentence for each jar or provider that could not be loaded. */
    public List<String> problems() {
        return List.copyOf(problems);
    }

    /** Runs the type's parser within a time limit. */
    public <D> D parse(Type<D> type, ConfigSection settings) throws PluginException {
        return calls.call(
                type.provider().getClass().getClassLoader(),
                () -> type.provider().parse(settings));
    }

    /** All jars share one class loader, so a plug-in's libraries can lie beside it. The node's own classes come first. */
    private ClassLoader classLoaderFor(Path folder) throws IOException {
        List<URL> jars = new ArrayList<>();
        // Hidden files are left out: macOS puts "._name.jar" beside each file that it copies to a share.
        for (Path jar : new TreeSet<>(DurableFiles.list(folder, "[!.]*.[jJ][aA][rR]"))) {
            try {
                new JarFile(jar.toFile()).close();
                jars.add(jar.toUri().toURL());
            } catch (IOException e) {
                // A class loader would skip it silently.
                problems.add("The plug-in " + jar + " cannot be read as a jar: " + Failures.describe(e) + ".");
            }
        }
        return new URLClassLoader("plugins", jars.toArray(URL[]::new), Plugins.class.getClassLoader());
    }

    private <D> void loadProviders(PluginKind<D> kind, ClassLoader loader) {
        // The stream's iterator loads each class, but runs none of its code.
        Iterator<? extends ServiceLoader.Provider<? extends Provider<D>>> found =
                ServiceLoader.load(kind.service(), loader).stream().iterator();
        for (int failures = 0; failures < MAX_PROBLEMS; ) {
            try {
                if (!found.hasNext()) {
                    return;
                }
                add(kind, found.next());
            } catch (ServiceConfigurationError | LinkageError e) {
                failures++;
                problems.add("A plug-in's " + kind.name() + " type cannot be loaded: " + e + ".");
            }
        }
    }

    private <D> void add(PluginKind<D> kind, ServiceLoader.Provider<? extends Provider<D>> candidate) {
        Class<?> provider = candidate.type();
        String jar = jarOf(provider);
        try {
            Type<D> type = calls.call(provider.getClassLoader(), () -> {
                Provider<D> instance = candidate.get();
                return new Type<>(kind, requireNonNull(instance.type()), List.copyOf(instance.keys()), jar, instance);
            });
            Type<D> earlier = types(kind).get(type.name());
            if (earlier == null) {
                types.add(type);
            } else {
                problems.add("The " + kind.name() + " type " + type.name() + " in " + jar + " is ignored, because "
                        + earlier.jar() + " has a type of that name.");
            }
        } catch (PluginException e) {
            problems.add(
                    "The plug-in " + provider.getName() + " in " + jar + " cannot be loaded: " + e.getMessage() + ".");
        }
    }

    private static String jarOf(Class<?> type) {
        return Path.of(URI.create(
                        type.getProtectionDomain().getCodeSource().getLocation().toString()))
                .toString();
    }
}
