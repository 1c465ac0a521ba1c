package dev.cloakroom.connectors.common;

import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.time.Duration;

/** Reads the keys that several types of outlet have, and supplies their defaults. */
public final class CommonOutletSettings {
    private CommonOutletSettings() {}

    public static FileNameTemplate fileName(ConfigSection settings) {
        return settings.get("fileName")
                .map(name -> name.parse(FileNameTemplate::new))
                .orElse(new FileNameTemplate("{name}"));
    }

    public static IfExists ifExists(ConfigSection settings) {
        return settings.get("ifExists")
                .map(choice -> choice.oneOf(IfExists.class))
                .orElse(IfExists.FAIL);
    }

    public static Duration idleTimeout(ConfigSection settings) {
        return settings.get("idleTimeout")
                .map(ConfigValue::asPositiveDuration)
                .orElse(OutletDefinition.DEFAULT_IDLE_TIMEOUT);
    }
}
