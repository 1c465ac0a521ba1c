package dev.cloakroom.staging.s3;

import dev.cloakroom.common.s3.S3Settings;
import dev.cloakroom.common.s3.S3SettingsReader;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.store.StoreDefinition;
import dev.cloakroom.spi.store.StoreProvider;
import dev.cloakroom.staging.BufferSizeSetting;
import java.util.List;
import java.util.stream.Stream;

/** Adds the store type {@code s3}. */
public final class S3StoreProvider implements StoreProvider {
    @Override
    public String type() {
        return "s3";
    }

    @Override
    public List<String> keys() {
        return Stream.concat(S3SettingsReader.KEYS.stream(), Stream.of(BufferSizeSetting.KEY))
                .toList();
    }

    @Override
    public StoreDefinition parse(ConfigSection settings) {
        return new S3StoreDefinition(
                S3SettingsReader.read(settings),
                BufferSizeSetting.read(
                        settings, S3StoreDefinition.DEFAULT_BUFFER_SIZE, S3Settings.MIN_PART_SIZE >> 20, 1024));
    }
}
