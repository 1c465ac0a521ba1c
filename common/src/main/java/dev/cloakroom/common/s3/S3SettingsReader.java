package dev.cloakroom.common.s3;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import java.util.List;

/** Reads the settings that name a bucket and its credentials. */
public final class S3SettingsReader {
    public static final List<String> KEYS = List.of("bucket", "prefix", "endpoint", "region", "accessKey", "secretKey");

    private S3SettingsReader() {}

    public static S3Settings read(ConfigSection settings) {
        boolean hasKeys = settings.get("accessKey").isPresent()
                || settings.get("secretKey").isPresent();
        return new S3Settings(
                matching(
                        settings.require("bucket"),
                        "[A-Za-z0-9][A-Za-z0-9._-]{1,253}[A-Za-z0-9]",
                        "only a bucket name, with no s3:// and no path"),
                settings.get("prefix").map(S3SettingsReader::prefix).orElse(""),
                settings.get("endpoint").map(ConfigValue::asBaseUrl).orElse(null),
                settings.get("region")
                        .map(region -> matching(region, "[a-z0-9-]+", "a region such as eu-central-1"))
                        .orElse(null),
                hasKeys ? matching(settings.require("accessKey"), "\\S+", "one word") : null,
                hasKeys ? matching(settings.require("secretKey"), "\\S+", "one word") : null);
    }

    /** Returns the prefix with a slash at its end. */
    private static String prefix(ConfigValue value) {
        return matching(value, "[\\w-][\\w.-]*(/[\\w-][\\w.-]*){0,15}/?", "a path such as cloakroom/staging")
                .replaceFirst("/?$", "/");
    }

    private static String matching(ConfigValue value, String regex, String expected) {
        if (!value.asString().matches(regex)) {
            throw value.error("must be " + expected);
        }
        return value.asString();
    }
}
