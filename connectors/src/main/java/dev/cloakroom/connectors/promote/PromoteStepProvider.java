package dev.cloakroom.connectors.promote;

import com.fasterxml.jackson.core.JsonPointer;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Reads the settings of a step of type {@code promote}. */
public final class PromoteStepProvider implements StepProvider {
    @Override
    public String type() {
        return "promote";
    }

    @Override
    public List<String> keys() {
        return List.of("xml", "json", "name");
    }

    @Override
    public StreamStep parse(ConfigSection settings) {
        Map<String, ElementPath> xml = paths(settings.getOrEmpty("xml"), ElementPath::parse);
        Map<String, JsonPointer> json = paths(settings.getOrEmpty("json"), PromoteStepProvider::pointer);
        NamePattern name = settings.get("name")
                .map(pattern -> pattern.parse(NamePattern::new))
                .orElse(null);
        if (xml.isEmpty() && json.isEmpty() && name == null) {
            throw settings.getOrEmpty("xml").error("or json or name is needed");
        }
        return new PromoteStep(xml, json, name);
    }

    private static <P> Map<String, P> paths(ConfigValue section, Function<String, P> parser) {
        Map<String, P> paths = new LinkedHashMap<>();
        section.asMap().forEach((key, path) -> {
            if (!key.matches("[a-z0-9_]+")) {
                throw path.error("is not a property's key, which has only lower-case letters, digits and _");
            }
            paths.put(key, path.parse(parser));
        });
        return paths;
    }

    private static JsonPointer pointer(String text) {
        if (!text.startsWith("/")) {
            throw new IllegalArgumentException("must be a JSON pointer, such as /customer/id or /lines/0/sku");
        }
        return JsonPointer.compile(text);
    }
}
