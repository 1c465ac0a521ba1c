package dev.cloakroom.connectors.camel.source;

import dev.cloakroom.connectors.watch.FolderSourceDefinition;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.config.FolderUse;
import dev.cloakroom.spi.source.SourceDefinition;
import dev.cloakroom.spi.source.SourceProvider;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Reads the settings of an inbox's Camel consumer. */
public final class CamelSourceProvider implements SourceProvider {
    @Override
    public String type() {
        return "from";
    }

    @Override
    public List<String> keys() {
        return List.of("from", "keepOriginals", "verifyOriginals");
    }

    @Override
    public SourceDefinition parse(ConfigSection inbox) {
        Duration keepOriginals = inbox.get("keepOriginals")
                .map(ConfigValue::asDuration)
                .orElse(FolderSourceDefinition.DEFAULT_KEEP_ORIGINALS);
        boolean verifyOriginals =
                inbox.get("verifyOriginals").map(ConfigValue::asBoolean).orElse(true);
        ConfigValue from = inbox.require("from");
        CamelSourceDefinition definition =
                from.parse(uri -> CamelSourceDefinition.of(uri, keepOriginals, verifyOriginals));
        Path folder = definition.folder();
        if (folder != null) {
            from.claimFolder(folder, FolderUse.SOURCE);
        }
        return definition;
    }
}
