package dev.cloakroom.staging.folder;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.FolderUse;
import dev.cloakroom.spi.store.StoreDefinition;
import dev.cloakroom.spi.store.StoreProvider;
import dev.cloakroom.staging.BufferSizeSetting;
import java.util.List;

/** Adds the store type {@code folder}. */
public final class FolderStoreProvider implements StoreProvider {
    @Override
    public String type() {
        return "folder";
    }

    @Override
    public List<String> keys() {
        return List.of("path", BufferSizeSetting.KEY);
    }

    @Override
    public StoreDefinition parse(ConfigSection settings) {
        return new FolderStoreDefinition(
                settings.require("path").asFolder(FolderUse.STORE),
                BufferSizeSetting.read(settings, FolderStoreDefinition.DEFAULT_BUFFER_SIZE, 0, 16));
    }
}
