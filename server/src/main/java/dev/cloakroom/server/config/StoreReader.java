package dev.cloakroom.server.config;

import dev.cloakroom.engine.plugin.PluginKind;
import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.spi.store.StoreDefinition;
import dev.cloakroom.staging.encryption.KeyFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the stores. Each type's provider reads the keys of that type. */
final class StoreReader {
    private static final List<String> COMMON_KEYS = List.of("type", "quota", "minFree", "encryption", "inline");
    private static final String DEFAULT = "{ disk: { type: folder, path: staging }, db: { type: postgres } }";

    private StoreReader() {}

    static Map<String, StoreSettings> stores(YamlValue section, PluginSettingsReader plugins) {
        Map<List<String>, String> namesByLocation = new HashMap<>();
        return plugins.orDefault(section, "stores", DEFAULT).asNamedMap((name, value) -> {
            PluginSettingsReader.Parsed<StoreDefinition> store = plugins.read(PluginKind.STORE, value, COMMON_KEYS);
            store.definition()
                    .location()
                    .map(location -> namesByLocation.put(List.of(store.type(), location), name))
                    .ifPresent(other -> {
                        throw value.error("has the same location as store " + other
                                + ". Give it another, such as another prefix");
                    });
            return new StoreSettings(
                    store.definition(),
                    store.settings().get("quota").map(YamlValue::asSize).orElse(null),
                    store.settings().get("minFree").map(YamlValue::asSize).orElse(StoreSettings.DEFAULT_MIN_FREE),
                    store.settings()
                            .get("encryption")
                            .map(encryption -> keyFile(encryption, store.definition()))
                            .orElse(null),
                    store.settings().get("inline").map(YamlValue::asBoolean).orElse(true));
        });
    }

    /** The file is not an input file, because the store follows its changes by itself. */
    private static Path keyFile(YamlValue encryption, StoreDefinition store) {
        YamlValue keys = encryption.asSection("keys").require("keys");
        if (store.folder().filter(keys.asPath()::startsWith).isPresent()) {
            throw keys.error("is inside the store that it protects. Keep the key file somewhere else");
        }
        try {
            return KeyFile.read(keys.asPath()).path();
        } catch (IOException e) {
            throw keys.error("cannot be used. " + e.getMessage());
        }
    }
}
