package dev.cloakroom.connectors.http;

import dev.cloakroom.connectors.common.CommonOutletSettings;
import dev.cloakroom.connectors.common.FieldTemplate;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.outlet.OutletProvider;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the settings of an outlet of type {@code http}. */
public final class HttpOutletProvider implements OutletProvider {
    /** These headers describe the payload or frame the request, so a fixed value would be wrong. */
    private static final Pattern RESERVED_HEADERS = Pattern.compile(
            "(?i)content-(length|encoding)|transfer-encoding|repr-digest|idempotency-key|cloakroom-message-id");

    @Override
    public String type() {
        return "http";
    }

    @Override
    public List<String> keys() {
        return List.of("url", "method", "headers", "timeZone", "oauth2", "tls", "proxy", "idleTimeout");
    }

    @Override
    public OutletDefinition parse(ConfigSection settings) {
        ZoneId zone = CommonOutletSettings.timeZone(settings);
        Map<String, FieldTemplate> headers = headers(settings.getOrEmpty("headers"), zone);
        if (headers.keySet().stream().anyMatch("Authorization"::equalsIgnoreCase)) {
            settings.forbid("sets the header Authorization, which headers also has", "oauth2");
        }
        return new HttpOutletDefinition(
                settings.require("url").parse(text -> new UrlTemplate(text, zone)),
                settings.get("method")
                        .map(method -> method.oneOf(List.of("PUT", "POST")))
                        .orElse("PUT"),
                headers,
                CommonOutletSettings.idleTimeout(settings),
                ConnectionSettings.read(settings),
                settings.get("oauth2").map(OAuthSettings::read).orElse(null));
    }

    private static Map<String, FieldTemplate> headers(ConfigValue value, ZoneId zone) {
        Map<String, FieldTemplate> headers = new LinkedHashMap<>();
        value.asMap().forEach((name, text) -> {
            if (!name.matches("[A-Za-z0-9_-]+") || text.isEmpty()) {
                // The key may be a secret, so it is not quoted.
                throw value.error("must hold names and values, each written as Name: \"value\"");
            }
            if (RESERVED_HEADERS.matcher(name).matches()) {
                throw text.error("is set by Cloakroom, and cannot be configured");
            }
            if (!text.asString().matches("[ -~\t]*")) {
                throw text.error("must be one line of ASCII");
            }
            headers.put(name, text.parse(template -> FieldTemplate.keepingOtherBraces(template, zone)));
        });
        return headers;
    }
}
