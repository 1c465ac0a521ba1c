package dev.cloakroom.connectors.sftp;

import dev.cloakroom.connectors.common.CommonOutletSettings;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.outlet.OutletProvider;
import java.util.List;

/** Reads the settings of an outlet of type {@code sftp}. */
public final class SftpOutletProvider implements OutletProvider {

    @Override
    public String type() {
        return "sftp";
    }

    @Override
    public List<String> keys() {
        return List.of(
                "url",
                "knownHosts",
                "key",
                "passphrase",
                "password",
                "fileName",
                "timeZone",
                "ifExists",
                "tempFile",
                "idleTimeout");
    }

    @Override
    public OutletDefinition parse(ConfigSection settings) {
        return new SftpOutletDefinition(
                SshLoginReader.read(settings),
                CommonOutletSettings.path(settings, "fileName"),
                CommonOutletSettings.ifExists(settings),
                tempFile(settings),
                CommonOutletSettings.idleTimeout(settings));
    }

    private static boolean tempFile(ConfigSection settings) {
        boolean tempFile = settings.get("tempFile").map(ConfigValue::asBoolean).orElse(true);
        if (!tempFile && CommonOutletSettings.ifExists(settings) == IfExists.OVERWRITE) {
            throw settings.require("tempFile")
                    .error("cannot be false with ifExists: overwrite,"
                            + " since a failed transfer would destroy the old file");
        }
        return tempFile;
    }
}
