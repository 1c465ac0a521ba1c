package dev.cloakroom.staging.s3;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.store.StoreDefinition;
import dev.cloakroom.spi.store.StoreProvider;
import dev.cloakroom.staging.BufferSizeSetting;
import java.util.List;

/** Adds the store type {@code s3}. */
public final class S3StoreProvider implements StoreProvider {
    @Override
    public String type() {
        return "s3";
    }

    @Override
    public List<String> keys() {
        return List.of("bucket", "prefix", "endpoint", "region", "accessKey", "secretKey", BufferSizeSetting.KEY);
    }

    @Override
    public StoreDefinition parse(ConfigSection settings) {
        return new S3StoreDefinition(
                bucket(settings),
                BufferSizeSetting.read(
                        settings, S3StoreDefinition.DEFAULT_BUFFER_SIZE, S3Settings.MIN_PART_SIZE >> 20, 1024));
    }

    private static S3Settings bucket(ConfigSection settings) {
        boolean hasKeys = settings.get("accessKey").isPresent()
                || settings.get("secretKey").isPresent();
        return new S3Settings(
                matching(
                        settings.require("bucket"),
                        "[A-Za-z0-9][A-Za-z0-9._-]{1,253}[A-Za-z0-9]",
                        "only a bucket name, with no s3:// and no path"),
                settings.get("prefix").map(S3StoreProvider::prefix).orElse(""),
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
