package dev.cloakroom.server.config;

import dev.cloakroom.staging.s3.S3Settings;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** Reads the keys of each type of store, and supplies their defaults. */
final class StoreReader {
    private static final long DEFAULT_MIN_FREE = 1L << 30;
    private static final int MIB = 1 << 20;
    private static final String[] S3_KEYS = {"bucket", "prefix", "endpoint", "region", "accessKey", "secretKey"};

    private StoreReader() {}

    static Map<String, StoreSettings> stores(YamlValue value, Path data, FolderOverlapCheck folders) {
        Map<S3Location, String> buckets = new HashMap<>();
        Map<String, StoreSettings> stores = value.asNamedMap((name, store) -> {
            StoreSettings settings = store(
                    name,
                    store.asSection(ArrayUtils.addAll(
                            new String[] {"type", "path", "quota", "minFree", "bufferSize"}, S3_KEYS)),
                    folders);
            S3Settings bucket = settings.bucket();
            String other = bucket == null
                    ? null
                    : buckets.put(new S3Location(bucket.endpoint(), bucket.bucket(), bucket.prefix()), name);
            if (other != null) {
                throw store.error("has the same location as store " + other + ". Give it another prefix");
            }
            return settings;
        });
        if (stores.isEmpty()) {
            stores.put(
                    "disk",
                    new StoreSettings(
                            folders.claimForStore("disk", data.resolve("staging"), value),
                            null,
                            null,
                            DEFAULT_MIN_FREE,
                            0));
            stores.put("db", new StoreSettings(null, null, null, DEFAULT_MIN_FREE, MIB));
        }
        return stores;
    }

    private record S3Location(@Nullable URI endpoint, String bucket, String prefix) {}

    private static StoreSettings store(String name, YamlSection keys, FolderOverlapCheck folders) {
        String type = keys.require("type").oneOf(List.of("folder", "postgres", "s3"));
        if (!type.equals("folder")) {
            keys.forbid("is only for type: folder", "path");
        }
        if (!type.equals("s3")) {
            keys.forbid("is only for type: s3", S3_KEYS);
        }
        return new StoreSettings(
                type.equals("folder")
                        ? folders.claimForStore(name, keys.require("path").asPath(), keys.require("path"))
                        : null,
                type.equals("s3") ? bucket(keys) : null,
                keys.get("quota").map(size -> size.parse(UnitParser::parseSize)).orElse(null),
                keys.get("minFree")
                        .map(size -> size.parse(UnitParser::parseSize))
                        .orElse(DEFAULT_MIN_FREE),
                switch (type) {
                    case "folder" -> bufferSize(keys, 0, 0, 16);
                    case "postgres" -> bufferSize(keys, MIB, 0, 16);
                    default -> bufferSize(keys, 8 * MIB, S3Settings.MIN_PART_SIZE / MIB, 1024);
                });
    }

    private static int bufferSize(YamlSection keys, int defaultSize, int minMib, int maxMib) {
        long size = keys.get("bufferSize")
                .map(text -> text.parse(UnitParser::parseSize))
                .orElse((long) defaultSize);
        if (size < (long) minMib * MIB || size > (long) maxMib * MIB) {
            throw keys.require("bufferSize").error("must be from " + minMib + "MiB to " + maxMib + "MiB");
        }
        return (int) size;
    }

    private static S3Settings bucket(YamlSection keys) {
        boolean hasKeys =
                keys.get("accessKey").isPresent() || keys.get("secretKey").isPresent();
        return new S3Settings(
                matching(
                        keys.require("bucket"),
                        "[A-Za-z0-9][A-Za-z0-9._-]{1,253}[A-Za-z0-9]",
                        "only a bucket name, with no s3:// and no path"),
                keys.get("prefix")
                        .map(prefix -> matching(
                                        prefix,
                                        "[\\w-][\\w.-]*(/[\\w-][\\w.-]*){0,15}/?",
                                        "a path such as cloakroom/staging")
                                .replaceFirst("/?$", "/"))
                        .orElse(""),
                keys.get("endpoint")
                        .map(url -> url.parse(ConfigReader::httpUrl))
                        .orElse(null),
                keys.get("region")
                        .map(region -> matching(region, "[a-z0-9-]+", "a region such as eu-central-1"))
                        .orElse(null),
                hasKeys ? matching(keys.require("accessKey"), "\\S+", "one word") : null,
                hasKeys ? matching(keys.require("secretKey"), "\\S+", "one word") : null);
    }

    private static String matching(YamlValue value, String regex, String expected) {
        if (!value.asString().matches(regex)) {
            throw value.error("must be " + expected);
        }
        return value.asString();
    }
}
