package dev.cloakroom.server.config;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.engine.settings.AlertSettings;
import dev.cloakroom.engine.settings.JournalSettings;
import dev.cloakroom.engine.settings.OutletSettings;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.notifier.rule.Rule;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.server.access.Tokens;
import dev.cloakroom.server.config.Config.Http;
import dev.cloakroom.server.config.Config.Overrides;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the top-level keys of the configuration file, and supplies their defaults. */
final class ConfigReader {

    private ConfigReader() {}

    static Config read(ConfigSnapshot snapshot) {
        YamlValue file = snapshot.file;
        Overrides overrides = snapshot.overrides;
        YamlSection top = file.asSection(
                "data",
                "plugins",
                "node",
                "central",
                "history",
                "http",
                "sftp",
                "tls",
                "tokens",
                "oidc",
                "database",
                "broker",
                "stores",
                "inboxes",
                "outlets",
                "rules",
                "alerts",
                "journal");
        for (String key : List.of("stores", "inboxes", "outlets")) {
            YamlValue section =
                    (key.equals("stores") ? file : snapshot.routing).asMap().get(key);
            if (section != null && section.asMap().isEmpty()) {
                throw section.error("is empty. Name at least one, or omit the key to use the default");
            }
        }
        Path data = Optional.ofNullable(overrides.data())
                .map(path -> path.toAbsolutePath().normalize())
                .or(() -> top.get("data").map(YamlValue::asPath))
                .orElse(file.configFile().resolve("cloakroom-data"));
        FolderOverlapCheck folders = new FolderOverlapCheck(data);
        PluginSettingsReader plugins = new PluginSettingsReader(snapshot.plugins, folders, data);
        Map<String, StoreSettings> stores = StoreReader.stores(top.getOrEmpty("stores"), plugins);
        JournalSettings journal = JournalSettingsReader.read(top.getOrEmpty("journal"), folders);
        Map<String, OutletSettings> outlets =
                OutletReader.outlets(ConfigSnapshot.childOrEmpty(snapshot.routing, "outlets"), plugins);
        YamlSection broker =
                top.getOrEmpty("broker").asSection("url", "user", "password", "listen", "behindTlsProxy", "manage");
        InboxReader inboxReader = new InboxReader(stores, plugins);
        Map<String, Inbox> inboxes = inboxReader.inboxes(ConfigSnapshot.childOrEmpty(snapshot.routing, "inboxes"));
        List<Rule> rules =
                OutletPolicyReader.rules(ConfigSnapshot.childOrEmpty(snapshot.routing, "rules"), outlets.keySet());
        OutletPolicyReader.checkNames(snapshot.routing, inboxes.keySet(), outlets.keySet());
        Tokens tokens = AccessSettingsReader.tokens(
                ConfigSnapshot.childOrEmpty(snapshot.routing, "tokens"),
                ConfigSnapshot.childOrEmpty(snapshot.routing, "oidc"),
                inboxes.keySet(),
                outlets.keySet());
        AlertSettings alerts = new AlertSettings(
                AlertReader.receivers(ConfigSnapshot.childOrEmpty(snapshot.routing, "alerts")),
                ExpectationReader.read(ConfigSnapshot.childOrEmpty(snapshot.routing, "inboxes")));
        boolean isCentral = top.get("central").map(YamlValue::asBoolean).orElse(false);
        // A central node gets its tokens from the stored configuration, so the check waits until that is applied.
        boolean hasTokens = !tokens.isEmpty() || (isCentral && !snapshot.isFinal);
        boolean hasTls = top.get("tls").isPresent();
        Http http = http(top.getOrEmpty("http"), overrides, hasTokens, hasTls);
        return new Config(
                data,
                top.get("node").map(node -> node.parse(ConfigReader::nodeName)).orElse(null),
                top.get("history").map(YamlValue::asDuration).orElse(Duration.ofDays(21)),
                http,
                top.get("sftp")
                        .map(sftp -> SftpSettings.read(sftp, hasTokens, http.idleTimeout()))
                        .orElse(null),
                top.get("tls").map(AccessSettingsReader::tls).orElse(null),
                tokens,
                top.getOrEmpty("database").asDatabaseLogin().orElse(null),
                ServerAddressReader.login(broker, "tcp://", "(tcp://"),
                brokerListen(broker, outlets.values(), hasTokens, hasTls),
                broker.get("manage").map(YamlValue::asBoolean).orElse(true),
                stores,
                new Routing(inboxes, inboxReader.sources(), outlets, rules, tokens.quotas(), alerts),
                journal,
                isCentral,
                plugins.failures(),
                snapshot.recordDigests());
    }

    private static @Nullable ListenAddress brokerListen(
            YamlSection broker, Collection<OutletSettings> outlets, boolean hasTokens, boolean hasTls) {
        if (broker.get("url").isPresent()) {
            broker.forbid("is only for the embedded broker, but url names an external one", "listen", "behindTlsProxy");
            return null;
        }
        broker.forbid("is only for an external broker", "manage");
        Optional<ListenAddress> listen = listen(broker, hasTokens, hasTls);
        if (listen.isPresent() && listen.get().port() == 0) {
            throw broker.require("listen").error("needs a fixed port, so that consumers can connect to it");
        }
        boolean hasConsumers = outlets.stream()
                .map(outlet -> outlet.policy().consumerQueue())
                .anyMatch(queue -> queue != null && !queue.startsWith(OutletDefinition.HTTP_QUEUE_PREFIX));
        return listen.orElse(hasConsumers ? new ListenAddress("127.0.0.1", 61616) : null);
    }

    private static String nodeName(String text) {
        if (!text.matches("[A-Za-z0-9_-]{1,28}")) {
            throw new IllegalArgumentException("must be up to 28 letters, digits, - and _");
        }
        return text;
    }

    private static Optional<ListenAddress> listen(YamlSection section, boolean hasTokens, boolean hasTls) {
        return section.get("listen")
                .map(address -> address.parse(text -> AccessSettingsReader.requireSafeAddress(
                        ListenAddress.parse(text), section, hasTokens, hasTls)));
    }

    private static int headerSize(String text) {
        long size = UnitParser.parseSize(text);
        if (size < 4 << 10 || size > 64 << 10) {
            throw new IllegalArgumentException("must be from 4KiB to 64KiB");
        }
        return (int) size;
    }

    private static Http http(YamlValue value, Overrides overrides, boolean hasTokens, boolean hasTls) {
        YamlSection http =
                value.asSection("listen", "behindTlsProxy", "publicUrl", "idleTimeout", "maxUploads", "maxHeaderSize");
        ListenAddress listen = listen(http, hasTokens, hasTls).orElse(new ListenAddress("127.0.0.1", 8750));
        try {
            listen = AccessSettingsReader.requireSafeAddress(
                    requireNonNullElse(overrides.listen(), listen), http, hasTokens, hasTls);
        } catch (IllegalArgumentException e) {
            throw new ConfigException("--listen " + e.getMessage() + ".");
        }
        return new Http(
                listen,
                http.get("publicUrl").map(YamlValue::asBaseUrl).orElse(null),
                http.get("idleTimeout").map(YamlValue::asPositiveDuration).orElse(Duration.ofSeconds(60)),
                http.get("maxUploads").map(max -> max.asPositiveInt(10_000)).orElse(256),
                http.get("maxHeaderSize")
                        .map(size -> size.parse(ConfigReader::headerSize))
                        .orElse(8 << 10));
    }
}
