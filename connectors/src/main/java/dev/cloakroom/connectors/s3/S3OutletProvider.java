package dev.cloakroom.connectors.s3;

import dev.cloakroom.common.s3.S3SettingsReader;
import dev.cloakroom.connectors.common.CommonOutletSettings;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.outlet.OutletProvider;
import java.util.List;
import java.util.stream.Stream;

/** Reads the settings of an outlet of type {@code s3}. */
public final class S3OutletProvider implements OutletProvider {
    @Override
    public String type() {
        return "s3";
    }

    @Override
    public List<String> keys() {
        return Stream.concat(S3SettingsReader.KEYS.stream(), Stream.of("key", "timeZone", "ifExists", "idleTimeout"))
                .toList();
    }

    @Override
    public OutletDefinition parse(ConfigSection settings) {
        return new S3OutletDefinition(
                S3SettingsReader.read(settings),
                CommonOutletSettings.path(settings, "key"),
                CommonOutletSettings.ifExists(settings),
                CommonOutletSettings.idleTimeout(settings));
    }
}
