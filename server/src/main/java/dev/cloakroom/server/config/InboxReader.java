package dev.cloakroom.server.config;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.receive.Feed;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.Watch;
import dev.cloakroom.sql.Keep;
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
    private static final List<Watch.Glob> DEFAULT_EXCLUDES = Stream.of(".*", "*.tmp", "*.part", "*.filepart")
            .map(Watch.Glob::new)
            .toList();

    private final Map<String, StoreSettings> stores;
    private final Folders folders;
    private final List<Watch> watches = new ArrayList<>();
    private final List<Feed> feeds = new ArrayList<>();

    private InboxReader(Map<String, StoreSettings> stores, Folders folders) {
        this.stores = stores;
        this.folders = folders;
    }

    static Config.Inboxes inboxes(Value value, Map<String, StoreSettings> stores, Folders folders) {
        InboxReader reader = new InboxReader(stores, folders);
        Map<String, Inbox> inboxes = value.named(reader::inbox);
        return new Config.Inboxes(
                inboxes.isEmpty() ? Map.of("default", reader.inbox("default", value)) : inboxes,
                reader.watches,
                reader.feeds);
    }

    private Inbox inbox(String name, Value value) {
        Section keys = value.section(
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
                keys.get("maxSize").map(size -> size.as(Quantities::size)).orElse(1L << 40),
                keys.get("keep")
                        .map(keep -> keep.text().equalsIgnoreCase("forever") ? Keep.FOREVER : Keep.of(keep.duration()))
                        .orElse(Keep.NOT),
                keys.get("sha256").map(Value::flag).orElse(true),
                keys.get("publish").map(Value::flag).orElse(true),
                keys.get("transactions")
                        .filter(rule ->
                                rule.oneOf(List.of("allowed", "required")).equals("required"))
                        .isPresent(),
                keys.get("uploadExpiry").map(Value::positiveDuration).orElse(Duration.ofHours(24)),
                keys.part("origins").oneOrMore().stream()
                        .map(origin -> origin.as(InboxReader::origin))
                        .toList(),
                keys.get("map").map(MapReader::mapping).orElse(null));
        if (inbox.maxSize() > S3Settings.LARGEST_PAYLOAD
                && requireNonNull(stores.get(inbox.store())).bucket() != null) {
            throw keys.require("maxSize").wrong("must be at most 5TiB for an S3 store");
        }
        if (inbox.requiresTransaction()) {
            keys.refuse("cannot be used with an inbox that requires transactions", "watch", "from");
        }
        Duration keepOriginals = keys.get("keepOriginals").map(Value::duration).orElse(Duration.ofHours(24));
        boolean verifyOriginals = keys.get("verifyOriginals").map(Value::flag).orElse(true);
        keys.get("watch").ifPresent(watch -> watches.add(watch(inbox, watch, keepOriginals)));
        keys.get("from").ifPresent(from -> {
            Feed camelSource = from.as(uri -> Feed.of(inbox, uri, keepOriginals, verifyOriginals));
            Optional.ofNullable(camelSource.folder()).ifPresent(folder -> folders.forWatch(name, folder, from));
            feeds.add(camelSource);
        });
        return inbox;
    }

    private Watch watch(Inbox inbox, Value value, Duration keepOriginals) {
        Section watch = value.section("path", "settle", "include", "exclude");
        Optional<List<Watch.Glob>> exclude = watch.get("exclude").map(list -> globs(list, Watch.Glob::new));
        return new Watch(
                inbox,
                folders.forWatch(inbox.name(), watch.require("path").file(), watch.require("path")),
                watch.get("settle").map(Value::positiveDuration).orElse(Duration.ofSeconds(30)),
                keepOriginals,
                watch.get("include")
                        .map(list -> globs(list, exclude.isPresent() ? Watch.Glob::new : InboxReader::notExcluded))
                        .orElse(List.of(new Watch.Glob("*"))),
                exclude.orElse(DEFAULT_EXCLUDES));
    }

    private static List<Watch.Glob> globs(Value list, Function<String, Watch.Glob> parser) {
        return list.oneOrMore().stream().map(glob -> glob.as(parser)).toList();
    }

    private static Watch.Glob notExcluded(String text) {
        Watch.Glob glob = new Watch.Glob(text);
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
