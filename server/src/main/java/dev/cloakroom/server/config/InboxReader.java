package dev.cloakroom.server.config;

import dev.cloakroom.connectors.xslt.MapReader;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.connectors.camel.source.CamelSourceSettings;
import dev.cloakroom.connectors.watch.FolderSourceSettings;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.sql.payload.PayloadRetention;
import dev.cloakroom.staging.s3.S3Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the keys of an inbox, and supplies their defaults. */
final class InboxReader {
    private static final List<FolderSourceSettings.Glob> DEFAULT_EXCLUDES = Stream.of(
                    ".*", "*.tmp", "*.part", "*.filepart")
            .map(FolderSourceSettings.Glob::new)
            .toList();

    private final Map<String, StoreSettings> stores;
    private final FolderOverlapCheck folders;
    private final List<FolderSourceSettings> watches = new ArrayList<>();
    private final List<CamelSourceSettings> feeds = new ArrayList<>();

    private InboxReader(Map<String, StoreSettings> stores, FolderOverlapCheck folders) {
        this.stores = stores;
        this.folders = folders;
    }

    static Config.Inboxes inboxes(YamlValue value, Map<String, StoreSettings> stores, FolderOverlapCheck folders) {
        InboxReader reader = new InboxReader(stores, folders);
        Map<String, Inbox> inboxes = value.asNamedMap(reader::inbox);
        return new Config.Inboxes(
                inboxes.isEmpty() ? Map.of("default", reader.inbox("default", value)) : inboxes,
                reader.watches,
                reader.feeds);
    }

    private Inbox inbox(String name, YamlValue value) {
        YamlSection keys = value.asSection(
                "store",
                "maxSize",
                "keep",
                "sha256",
                "publish",
                "transactions",
                "uploadExpiry",
                "origins",
                "watch",
                "from",
                "keepOriginals",
                "verifyOriginals",
                "map");
        Inbox inbox = new Inbox(
                name,
                keys.get("store")
                        .map(store -> store.oneOf(stores.keySet()))
                        .orElse(stores.keySet().iterator().next()),
                keys.get("maxSize")
                        .map(size -> size.parse(UnitParser::parseSize))
                        .orElse(1L << 40),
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
                keys.get("map").map(MapReader::mapping).orElse(null));
        if (inbox.maxSize() > S3Settings.MAX_PAYLOAD_SIZE
                && requireNonNull(stores.get(inbox.store())).bucket() != null) {
            throw keys.require("maxSize").error("must be at most 5TiB for an S3 store");
        }
        if (inbox.requiresTransaction()) {
            keys.forbid("cannot be used with an inbox that requires transactions", "watch", "from");
        }
        Duration keepOriginals =
                keys.get("keepOriginals").map(YamlValue::asDuration).orElse(Duration.ofHours(24));
        boolean verifyOriginals =
                keys.get("verifyOriginals").map(YamlValue::asBoolean).orElse(true);
        keys.get("watch").ifPresent(watch -> watches.add(watch(inbox, watch, keepOriginals)));
        keys.get("from").ifPresent(from -> {
            CamelSourceSettings camelSource =
                    from.parse(uri -> CamelSourceSettings.of(inbox, uri, keepOriginals, verifyOriginals));
            Optional.ofNullable(camelSource.folder()).ifPresent(folder -> folders.claimForSource(name, folder, from));
            feeds.add(camelSource);
        });
        return inbox;
    }

    private FolderSourceSettings watch(Inbox inbox, YamlValue value, Duration keepOriginals) {
        YamlSection watch = value.asSection("path", "settle", "include", "exclude");
        Optional<List<FolderSourceSettings.Glob>> exclude =
                watch.get("exclude").map(list -> globs(list, FolderSourceSettings.Glob::new));
        return new FolderSourceSettings(
                inbox,
                folders.claimForSource(inbox.name(), watch.require("path").asPath(), watch.require("path")),
                watch.get("settle").map(YamlValue::asPositiveDuration).orElse(Duration.ofSeconds(30)),
                keepOriginals,
                watch.get("include")
                        .map(list -> globs(
                                list, exclude.isPresent() ? FolderSourceSettings.Glob::new : InboxReader::notExcluded))
                        .orElse(List.of(new FolderSourceSettings.Glob("*"))),
                exclude.orElse(DEFAULT_EXCLUDES));
    }

    private static List<FolderSourceSettings.Glob> globs(
            YamlValue list, Function<String, FolderSourceSettings.Glob> parser) {
        return list.asListOrSingle().stream().map(glob -> glob.parse(parser)).toList();
    }

    private static FolderSourceSettings.Glob notExcluded(String text) {
        FolderSourceSettings.Glob glob = new FolderSourceSettings.Glob(text);
        if (DEFAULT_EXCLUDES.stream().anyMatch(excluded -> excluded.covers(glob))) {
            throw new IllegalArgumentException("matches only names that are excluded by default. Write an extension as"
                    + " \"*.csv\", or set exclude to receive hidden or temporary files");
        }
        return glob;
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
