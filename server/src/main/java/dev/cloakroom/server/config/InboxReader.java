package dev.cloakroom.server.config;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.map.Mapping;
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

/** The keys of an inbox, and their defaults. */
final class InboxReader {
    private static final List<String> UNFINISHED = List.of(".*", "*.tmp", "*.part", "*.filepart");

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
                keys.get("map").map(InboxReader::mapping).orElse(null));
        if (inbox.maxSize() > S3Settings.LARGEST_PAYLOAD
                && requireNonNull(stores.get(inbox.store())).bucket() != null) {
            throw keys.require("maxSize").wrong("can be 5TiB at most for an S3 store");
        }
        if (inbox.requiresTransaction()) {
            keys.refuse("cannot bring files to an inbox that requires transactions", "watch", "from");
        }
        keys.get("watch").ifPresent(watch -> watches.add(watch(inbox, watch)));
        keys.get("from").ifPresent(from -> {
            Feed feed = from.as(uri -> Feed.of(inbox, uri));
            Optional.ofNullable(feed.folder()).ifPresent(folder -> folders.forWatch(name, folder, from));
            feeds.add(feed);
        });
        return inbox;
    }

    private Watch watch(Inbox inbox, Value value) {
        Section watch = value.section("path", "settle", "include", "exclude");
        return new Watch(
                inbox,
                folders.forWatch(inbox.name(), watch.require("path").file(), watch.require("path")),
                watch.get("settle").map(Value::positiveDuration).orElse(Duration.ofSeconds(30)),
                globs(watch, "include", List.of("*")),
                globs(watch, "exclude", UNFINISHED));
    }

    private static List<Watch.Glob> globs(Section watch, String key, List<String> usual) {
        return watch.get(key)
                .map(list -> list.oneOrMore().stream()
                        .map(glob -> glob.as(Watch.Glob::new))
                        .toList())
                .orElse(usual.stream().map(Watch.Glob::new).toList());
    }

    private static Mapping mapping(Value value) {
        Section map = value.section("xslt", "each");
        String each =
                map.get("each").map(name -> name.as(InboxReader::elementName)).orElse(null);
        Value xslt = map.require("xslt");
        return xslt.as(unused -> new Mapping(xslt.file(), each));
    }

    private static String elementName(String text) {
        if (!text.matches("[\\p{L}_][\\p{L}\\p{M}\\p{N}._-]*")) {
            throw new IllegalArgumentException("must be an element's name, with no prefix, path or brackets");
        }
        return text;
    }

    /** As a browser writes it. */
    private static String origin(String text) {
        String origin = text.toLowerCase(Locale.ROOT).replaceFirst("/$", "");
        if (!origin.matches("\\*|https?://([a-z0-9._-]+|\\[[0-9a-f:.]+])(:\\d{1,5})?")) {
            throw new IllegalArgumentException(
                    "must be an origin such as https://app.example.org, with no path, or \"*\" for any");
        }
        return origin.replaceFirst("^(http:.*):80$|^(https:.*):443$", "$1$2");
    }
}
