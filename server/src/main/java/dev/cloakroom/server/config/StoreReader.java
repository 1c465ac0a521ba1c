package dev.cloakroom.server.config;

import dev.cloakroom.engine.plugin.PluginKind;
import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.spi.store.StoreDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the stores. Each type's provider reads the keys of that type. */
final class StoreReader {
    private static final List<String> COMMON_KEYS = List.of("type", "quota", "minFree");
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
                    store.settings().get("minFree").map(YamlValue::asSize).orElse(StoreSettings.DEFAULT_MIN_FREE));
        });
    }
}
