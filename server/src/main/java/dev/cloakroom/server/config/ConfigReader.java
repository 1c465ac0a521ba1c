package dev.cloakroom.server.config;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.notifier.Rule;
import dev.cloakroom.server.access.Tokens;
import dev.cloakroom.server.config.Config.Http;
import dev.cloakroom.server.config.Config.Login;
import dev.cloakroom.server.config.Config.Overrides;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/** Reads the top-level keys of the configuration file, and supplies their defaults. */
final class ConfigReader {

    private ConfigReader() {}

    static Config read(Origin snapshot) {
        Value file = snapshot.file;
        Overrides overrides = snapshot.overrides;
        Section top = file.section(
                "data",
                "node",
                "central",
                "history",
                "http",
                "tls",
                "tokens",
                "database",
                "broker",
                "stores",
                "inboxes",
                "outlets",
                "rules",
                "journal");
        for (String key : List.of("stores", "inboxes", "outlets")) {
            Value section =
                    (key.equals("stores") ? file : snapshot.routing).entries().get(key);
            if (section != null && section.entries().isEmpty()) {
                throw section.wrong("is empty. Name at least one, or omit the key to use the default");
            }
        }
        Path data = Optional.ofNullable(overrides.data())
                .map(path -> path.toAbsolutePath().normalize())
                .or(() -> top.get("data").map(Value::file))
                .orElse(file.source().resolve("cloakroom-data"));
        Folders folders = new Folders(data);
        Map<String, StoreSettings> stores = StoreReader.stores(top.part("stores"), data, folders);
        JournalSettings journal = JournalSettings.read(top.part("journal"), folders);
        Map<String, OutletSettings> outlets =
                OutletReader.outlets(Origin.part(snapshot.routing, "outlets"), data, folders);
        Section broker = top.part("broker").section("url", "user", "password", "listen", "behindTlsProxy", "manage");
        Config.Inboxes inboxes = InboxReader.inboxes(Origin.part(snapshot.routing, "inboxes"), stores, folders);
        List<Rule> rules = PolicyReader.rules(Origin.part(snapshot.routing, "rules"));
        PolicyReader.checkNames(snapshot.routing, inboxes.byName().keySet(), outlets.keySet());
        Tokens tokens = AccessReader.tokens(
                Origin.part(snapshot.routing, "tokens"), inboxes.byName().keySet(), outlets.keySet());
        boolean isCentral = top.get("central").map(Value::flag).orElse(false);
        // A central node gets its tokens from the stored configuration, so the check waits until that is applied.
        boolean hasTokens = !tokens.isEmpty() || (isCentral && !snapshot.isFinal);
        boolean hasTls = top.get("tls").isPresent();
        return new Config(
                data,
                top.get("node").map(node -> node.as(ConfigReader::nodeName)).orElse(null),
                top.get("history").map(Value::duration).orElse(Duration.ofDays(21)),
                http(top.part("http"), overrides, hasTokens, hasTls),
                top.get("tls").map(AccessReader::tls).orElse(null),
                tokens,
                database(top.part("database")),
                login(broker, "tcp://", "(tcp://"),
                brokerListen(broker, outlets.values(), hasTokens, hasTls),
                broker.get("manage").map(Value::flag).orElse(true),
                stores,
                inboxes,
                outlets,
                rules,
                journal,
                isCentral,
                snapshot.fingerprinted());
    }

    static @Nullable Login database(Value value) {
        Section keys = value.section("url", "user", "password");
        Login login = login(keys, "jdbc:postgresql:");
        if (login != null && Driver.parseURL(login.url(), null) == null) {
            throw keys.require("url").wrong("is not a JDBC URL such as jdbc:postgresql://HOST:5432/DATABASE");
        }
        return login;
    }

    private static @Nullable Listen brokerListen(
            Section broker, Collection<OutletSettings> outlets, boolean hasTokens, boolean hasTls) {
        if (broker.get("url").isPresent()) {
            broker.refuse("is only for the embedded broker, but url names an external one", "listen", "behindTlsProxy");
            return null;
        }
        broker.refuse("is only for an external broker", "manage");
        Optional<Listen> listen = listen(broker, hasTokens, hasTls);
        if (listen.isPresent() && listen.get().port() == 0) {
            throw broker.require("listen").wrong("needs a fixed port, so that consumers can connect to it");
        }
        boolean hasConsumers =
                outlets.stream().anyMatch(outlet -> outlet.destination() instanceof OutletSettings.Queue);
        return listen.orElse(hasConsumers ? new Listen("127.0.0.1", 61616) : null);
    }

    static URI httpUrl(String text) {
        if (!text.matches("https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:.]+])(:\\d{1,5})?(/[\\w.~/-]*)?")) {
            throw new IllegalArgumentException(
                    "must be a URL such as https://files.example.org, with no login or query");
        }
        return URI.create(text.replaceFirst("/+$", ""));
    }

    private static String nodeName(String text) {
        if (!text.matches("[A-Za-z0-9_-]{1,28}")) {
            throw new IllegalArgumentException("must be up to 28 letters, digits, - and _");
        }
        return text;
    }

    private static Optional<Listen> listen(Section section, boolean hasTokens, boolean hasTls) {
        return section.get("listen")
                .map(address ->
                        address.as(text -> AccessReader.allowed(Listen.parse(text), section, hasTokens, hasTls)));
    }

    private static int headerSize(String text) {
        long size = Quantities.size(text);
        if (size < 4 << 10 || size > 64 << 10) {
            throw new IllegalArgumentException("must be from 4KiB to 64KiB");
        }
        return (int) size;
    }

    private static Http http(Value value, Overrides overrides, boolean hasTokens, boolean hasTls) {
        Section http =
                value.section("listen", "behindTlsProxy", "publicUrl", "idleTimeout", "maxUploads", "maxHeaderSize");
        Listen listen = listen(http, hasTokens, hasTls).orElse(new Listen("127.0.0.1", 8750));
        try {
            listen = AccessReader.allowed(requireNonNullElse(overrides.listen(), listen), http, hasTokens, hasTls);
        } catch (IllegalArgumentException e) {
            throw new ConfigException("--listen " + e.getMessage() + ".");
        }
        return new Http(
                listen,
                http.get("publicUrl").map(url -> url.as(ConfigReader::httpUrl)).orElse(null),
                http.get("idleTimeout").map(Value::positiveDuration).orElse(Duration.ofSeconds(60)),
                http.get("maxUploads").map(max -> max.count(10_000)).orElse(256),
                http.get("maxHeaderSize")
                        .map(size -> size.as(ConfigReader::headerSize))
                        .orElse(8 << 10));
    }

    private static @Nullable Login login(Section login, String... schemes) {
        if (Stream.of("url", "user", "password").allMatch(key -> login.get(key).isEmpty())) {
            return null;
        }
        Value url = login.require("url");
        if (Stream.of(schemes).noneMatch(url.text()::startsWith)) {
            throw url.wrong("must start with " + schemes[0]);
        }
        if (url.text().matches("[^?]*@.*")) {
            throw url.wrong("must not contain credentials. Set them as user and password");
        }
        return new Login(
                url.text(),
                login.get("user").map(Value::text).orElse(null),
                login.get("password").map(Value::text).orElse(null));
    }
}
