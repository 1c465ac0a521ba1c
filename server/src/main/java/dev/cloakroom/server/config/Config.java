package dev.cloakroom.server.config;

import dev.cloakroom.common.tls.TlsCertificate;
import dev.cloakroom.engine.plugin.Plugins;
import dev.cloakroom.engine.settings.JournalSettings;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.server.access.Tokens;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.config.DatabaseLogin;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node's complete configuration. Paths are absolute, and every name that is used is defined.
 *
 * @param history how long a message's record is kept after its payload is deleted
 * @param node the node's name, or null to use the name that is stored under {@code data}
 * @param database null for the embedded database
 * @param broker null for the embedded broker
 * @param brokerListen null unless the embedded broker opens a port
 * @param managesBroker whether the node checks and sets an external broker's settings
 * @param isCentral whether its routing comes from the catalog
 * @param pluginFailures an error for each outlet or step whose plug-in is faulty, by its path. The node runs, and only these fail
 */
public record Config(
        Path data,
        @Nullable String node,
        Duration history,
        Http http,
        @Nullable SftpSettings sftp,
        @Nullable TlsCertificate tls,
        Tokens tokens,
        @Nullable DatabaseLogin database,
        @Nullable Login broker,
        @Nullable ListenAddress brokerListen,
        boolean managesBroker,
        Map<String, StoreSettings> stores,
        Routing routing,
        JournalSettings journal,
        boolean isCentral,
        Map<String, String> pluginFailures,
        ConfigSnapshot snapshot) {
    /** Settings from the command line, which take precedence over the file. */
    public record Overrides(@Nullable Path data, @Nullable ListenAddress listen) {
        public static final Overrides NONE = new Overrides(null, null);
    }

    /**
     * The HTTP API.
     *
     * @param publicUrl the base of the links in placeholders, without a trailing slash; null to use the listen address
     */
    public record Http(
            ListenAddress listen, @Nullable URI publicUrl, Duration idleTimeout, int maxUploads, int maxHeaderSize) {}

    /** The URL and credentials of an external broker. The URL can hold a password too. */
    public record Login(
            String url, @Nullable String user, @Nullable String password) {
        @Override
        public String toString() {
            return "Login";
        }
    }

    /**
     * Reads a file.
     *
     * @throws ConfigException for the first error in the file
     */
    public static Config read(Path file, Overrides overrides, Map<String, String> environment) {
        YamlValue text = new ConfigFile(file, file.toString(), environment).root();
        return ConfigReader.read(new ConfigSnapshot(text, text, overrides, false, PluginSettingsReader.load(text)));
    }

    /** Loads the plug-ins that a file names, or only those on the class path, without reading the other settings. */
    public static Plugins loadPlugins(@Nullable Path file, Map<String, String> environment) {
        return file == null
                ? defaults(Overrides.NONE).plugins()
                : PluginSettingsReader.load(new ConfigFile(file, file.toString(), environment).root());
    }

    /** Returns the configuration that an empty file in the working folder would give. */
    public static Config defaults(Overrides overrides) {
        YamlValue text = new ConfigFile(Path.of("defaults"), ConfigFile.DEFAULTS, Map.of()).empty();
        return ConfigReader.read(new ConfigSnapshot(text, text, overrides, true, PluginSettingsReader.load(text)));
    }

    /** Returns warnings about settings that are valid, but probably not intended. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();

        if (tls != null && tls.expiry().isBefore(Instant.now().plus(Duration.ofDays(14)))) {
            warnings.add("The certificate's expiry date is " + tls.expiry() + ". Clients reject it after that.");
        }
        if (tls != null
                && http.publicUrl() != null
                && http.publicUrl().getScheme().equals("http")) {
            warnings.add("http.publicUrl starts with http://, but the node accepts only TLS.");
        }
        return warnings;
    }

    public Plugins plugins() {
        return snapshot.plugins;
    }
}
