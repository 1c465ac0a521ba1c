package dev.cloakroom.server.config;

import dev.cloakroom.engine.plugin.PluginKind;
import dev.cloakroom.engine.settings.OutletSettings;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Reads the outlets. Each type's provider reads the keys of that type. */
final class OutletReader {
    private static final List<String> COMMON_KEYS = List.of(
            "type",
            "filter",
            "retry",
            "concurrency",
            "ordered",
            "orderBy",
            "rate",
            "window",
            "backlogAlertAfter",
            "steps");
    private static final String DEFAULT = "{ out: { type: folder, path: out, ifExists: rename } }";

    private OutletReader() {}

    static Map<String, OutletSettings> outlets(YamlValue section, PluginSettingsReader plugins) {
        boolean needsFilter = section.asMap().size() > 1;
        return plugins.orDefault(section, "outlets", DEFAULT)
                .asNamedMap((name, outlet) -> outlet(name, outlet, needsFilter, plugins));
    }

    private static OutletSettings outlet(
            String name, YamlValue value, boolean needsFilter, PluginSettingsReader plugins) {
        PluginSettingsReader.Parsed<OutletDefinition> outlet =
                plugins.readOrUseFallback(PluginKind.OUTLET, value, COMMON_KEYS, FaultyOutlet::new);
        if (needsFilter && outlet.settings().get("filter").isEmpty()) {
            throw value.error("needs a filter, since there are several outlets. \"TRUE\" matches every message");
        }
        OutletDefinition definition = outlet.definition();
        boolean sendsPlaceholders = definition.awaitsAck() && !(definition instanceof FaultyOutlet);
        if (sendsPlaceholders) {
            outlet.settings()
                    .forbid(
                            "is not for an outlet that sends placeholders, because its consumers fetch the staged payload",
                            "steps");
        }
        return new OutletSettings(
                outlet.type(),
                OutletPolicyReader.policy(
                        name,
                        outlet.settings(),
                        definition,
                        FlowPolicyReader.read(outlet.settings(), sendsPlaceholders)),
                definition,
                StepReader.ofOutlet(outlet.settings(), plugins),
                // A reload may succeed where the last one failed, so a faulty outlet never counts as unchanged.
                definition instanceof FaultyOutlet ? new Object() : version(value));
    }

    /** The same text means another folder in the default outlet, whose paths are relative to the data folder. */
    private static Object version(YamlValue outlet) {
        return List.of(outlet.configFile().isFile(), outlet.digest());
    }

    /** Replaces an outlet whose plug-in is faulty. Its messages wait, and the other outlets keep running. */
    private record FaultyOutlet(String error) implements OutletDefinition {
        @Override
        public Outlet open(OutletContext context) throws IOException {
            throw new IOException(error);
        }

        /** True, so that the ACK keys are accepted if the real outlet has them. */
        @Override
        public boolean awaitsAck() {
            return true;
        }
    }
}
