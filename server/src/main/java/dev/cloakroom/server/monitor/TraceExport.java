package dev.cloakroom.server.monitor;

import dev.cloakroom.spi.config.ConfigException;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.resources.Resource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** Sets up the export of spans from OpenTelemetry's standard environment variables. */
public final class TraceExport {
    /** Without one of these, the SDK would send to a default address. */
    private static final List<String> DESTINATION_VARIABLES =
            List.of("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_TRACES_EXPORTER");

    private TraceExport() {}

    /** Returns empty unless the environment names a destination. Closing the SDK sends the last spans. */
    public static Optional<OpenTelemetrySdk> fromEnvironment(String node) {
        if (DESTINATION_VARIABLES.stream().map(System::getenv).allMatch(StringUtils::isBlank)
                || "none".equalsIgnoreCase(System.getenv("OTEL_TRACES_EXPORTER"))
                || Boolean.parseBoolean(System.getenv("OTEL_SDK_DISABLED"))) {
            return Optional.empty();
        }
        try {
            return Optional.of(AutoConfiguredOpenTelemetrySdk.builder()
                    .disableShutdownHook()
                    .addPropertiesSupplier(() -> Map.of("otel.exporter.otlp.protocol", "http/protobuf"))
                    .addPropertiesCustomizer(
                            given -> Map.of("otel.metrics.exporter", "none", "otel.logs.exporter", "none"))
                    .addResourceCustomizer((resource, given) -> withDefaults(resource, node))
                    .build()
                    .getOpenTelemetrySdk());
        } catch (ConfigurationException | IllegalArgumentException e) {
            // The rest of the message may quote a header or a URL with a secret.
            throw new ConfigException("The OTEL_ environment variables cannot be used: "
                    + StringUtils.substringBefore(e.getMessage(), ":") + ".");
        }
    }

    private static Resource withDefaults(Resource given, String node) {
        Resource defaults = Resource.builder()
                .put("service.name", "cloakroom")
                .put("service.instance.id", node)
                .build();
        boolean isUnnamed = String.valueOf(given.getAttribute(AttributeKey.stringKey("service.name")))
                .startsWith("unknown_service");
        return defaults.merge(given.toBuilder()
                .removeIf(key -> isUnnamed && key.getKey().equals("service.name"))
                .build());
    }
}
