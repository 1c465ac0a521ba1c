package dev.cloakroom.connectors.folder;

import dev.cloakroom.connectors.common.CommonOutletSettings;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.config.FolderUse;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.outlet.OutletProvider;
import java.util.List;

/** Reads the settings of an outlet of type {@code folder}. */
public final class FolderOutletProvider implements OutletProvider {

    @Override
    public String type() {
        return "folder";
    }

    @Override
    public List<String> keys() {
        return List.of("path", "fileName", "timeZone", "ifExists", "handover");
    }

    @Override
    public OutletDefinition parse(ConfigSection settings) {
        return new FolderOutletDefinition(
                settings.require("path").asFolder(FolderUse.DESTINATION),
                CommonOutletSettings.path(settings, "fileName"),
                CommonOutletSettings.ifExists(settings),
                settings.get("handover").map(ConfigValue::asBoolean).orElse(true));
    }
}
