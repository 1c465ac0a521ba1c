package dev.cloakroom.server.config;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.engine.plugin.PluginKind;
import dev.cloakroom.engine.plugin.Plugins;
import dev.cloakroom.engine.settings.SourceSettings;
import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.spi.source.SourceDefinition;
import dev.cloakroom.sql.payload.PayloadRetention;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Reads the inboxes with their sources and steps, and supplies their defaults. */
final class InboxReader {
    private static final List<String> OWN_KEYS = List.of(
            "store",
            "maxSize",
            "keep",
            "sha256",
            "publish",
            "transactions",
            "uploadExpiry",
            "origins",
            "steps",
            "map",
            "expect");

    private final Map<String, StoreSettings> stores;
    private final PluginSettingsReader plugins;
    private final List<String> allKeys;
    private final List<SourceSettings> sources = new ArrayList<>();

    InboxReader(Map<String, StoreSettings> stores, PluginSettingsReader plugins) {
        this.stores = stores;
        this.plugins = plugins;
        this.allKeys = Stream.concat(
                        OWN_KEYS.stream(),
                        plugins.types(PluginKind.SOURCE).stream().flatMap(type -> type.keys().stream()))
                .distinct()
                .toList();
    }

    Map<String, Inbox> inboxes(YamlValue section) {
        return plugins.orDefault(section, "inboxes", "{ default: {} }").asNamedMap(this::inbox);
    }

    /** The sources of the inboxes that have been read. */
    List<SourceSettings> sources() {
        return List.copyOf(sources);
    }

    private Inbox inbox(String name, YamlValue value) {
        YamlSection keys = new YamlSection(value, allKeys);
        String store = keys.get("store")
                .map(key -> key.oneOf(stores.keySet()))
                .orElse(stores.keySet().iterator().next());
        Inbox inbox = new Inbox(
                name,
                store,
                maxSize(keys, store),
                keys.get("keep")
                        .map(keep -> keep.asString().equalsIgnoreCase("forever")
                                ? PayloadRetention.FOREVER
                                : PayloadRetention.of(keep.asDuration()))
                        .orElse(PayloadRetention.NONE),
                keys.get("sha256").map(YamlValue::asBoolean).orElse(true),
                keys.get("publish").map(YamlValue::asBoolean).orElse(true),
                keys.get("transactions")
                        .filter(rule ->
                                rule.oneOf(List.of("allowed", "required")).equals("required"))
                        .isPresent(),
                keys.get("uploadExpiry").map(YamlValue::asPositiveDuration).orElse(Duration.ofHours(24)),
                keys.getOrEmpty("origins").asListOrSingle().stream()
                        .map(origin -> origin.parse(InboxReader::origin))
                        .toList(),
                StepReader.ofInbox(keys, plugins));
        for (Plugins.Type<SourceDefinition> type : plugins.types(PluginKind.SOURCE)) {
            if (keys.get(type.name()).isPresent()) {
                addSource(inbox, type, value, keys);
            }
        }
        return inbox;
    }

    private long maxSize(YamlSection keys, String store) {
        long storeLimit = requireNonNull(stores.get(store)).definition().maxPayloadSize();
        long maxSize = keys.get("maxSize").map(YamlValue::asSize).orElse(Math.min(1L << 40, storeLimit));
        if (maxSize > storeLimit) {
            throw keys.require("maxSize")
                    .error("must be at most " + UnitParser.formatSize(storeLimit) + " for store " + store);
        }
        return maxSize;
    }

    private void addSource(Inbox inbox, Plugins.Type<SourceDefinition> type, YamlValue value, YamlSection keys) {
        if (inbox.requiresTransaction()) {
            throw keys.require(type.name()).error("cannot be used with an inbox that requires transactions");
        }
        SourceDefinition definition = plugins.parse(type, value, allKeys);
        List<String> version =
                type.keys().stream().map(key -> keys.getOrEmpty(key).digest()).toList();
        sources.add(new SourceSettings(inbox.name(), type.name(), definition, version));
    }

    /** Normalizes an origin to the form that a browser sends. */
    private static String origin(String text) {
        String origin = text.toLowerCase(Locale.ROOT).replaceFirst("/$", "");
        if (!origin.matches("\\*|https?://([a-z0-9._-]+|\\[[0-9a-f:.]+])(:\\d{1,5})?")) {
            throw new IllegalArgumentException(
                    "must be an origin such as https://app.example.org, with no path, or \"*\" for any");
        }
        return origin.replaceFirst("^(http:.*):80$|^(https:.*):443$", "$1$2");
    }
}
