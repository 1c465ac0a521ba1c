package org.example.plugin;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.config.FolderUse;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.outlet.OutletProvider;
import java.nio.file.Path;
import java.util.List;

/** Adds the outlet type {@code gzip-folder}. */
public final class GzipFolderProvider implements OutletProvider {
    @Override
    public String type() {
        return "gzip-folder";
    }

    @Override
    public List<String> keys() {
        return List.of("path", "bufferSize");
    }

    @Override
    public OutletDefinition parse(ConfigSection settings) {
        Path folder = settings.require("path").asFolder(FolderUse.DESTINATION);
        long bufferSize = settings.get("bufferSize").map(ConfigValue::asSize).orElse(8_192L);
        if (bufferSize < 1 || bufferSize > 1 << 20) {
            throw settings.require("bufferSize").error("must be from 1B to 1MiB");
        }
        return context -> {
            DurableFiles.createFolders(folder);
            return new GzipFolderOutlet(folder, (int) bufferSize);
        };
    }
}
