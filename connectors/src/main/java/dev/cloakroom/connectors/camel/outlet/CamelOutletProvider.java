package dev.cloakroom.connectors.camel.outlet;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.connectors.common.CommonOutletSettings;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.outlet.OutletProvider;
import java.util.List;
import java.util.stream.Stream;

/** Reads the settings of an outlet of type {@code camel}. */
public final class CamelOutletProvider implements OutletProvider {

    @Override
    public String type() {
        return "camel";
    }

    @Override
    public List<String> keys() {
        return Stream.concat(Stream.of("uri", "body", "idleTimeout"), ACK_KEYS.stream())
                .toList();
    }

    @Override
    public OutletDefinition parse(ConfigSection settings) {
        return new CamelOutletDefinition(
                settings.require("uri").parse(CamelUri::forProducer),
                CommonOutletSettings.idleTimeout(settings),
                settings.get("body")
                        .map(body ->
                                body.oneOf(List.of("payload", "placeholder")).equals("placeholder"))
                        .orElse(false));
    }
}
