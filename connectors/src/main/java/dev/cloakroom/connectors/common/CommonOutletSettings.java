package dev.cloakroom.connectors.common;

import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Reads the keys that several types of outlet have, and supplies their defaults. */
public final class CommonOutletSettings {
    private CommonOutletSettings() {}

    /** Reads a path with fields, whose default is the message's name. */
    public static FileNameTemplate path(ConfigSection settings, String key) {
        ZoneId zone = timeZone(settings);
        return settings.get(key)
                .map(name -> name.parse(text -> new FileNameTemplate(text, zone)))
                .orElse(new FileNameTemplate("{name}", zone));
    }

    public static ZoneId timeZone(ConfigSection settings) {
        return settings.get("timeZone").map(ConfigValue::asTimeZone).orElse(ZoneOffset.UTC);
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
