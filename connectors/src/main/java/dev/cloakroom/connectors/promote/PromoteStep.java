package dev.cloakroom.connectors.promote;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonPointer;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Sets properties from a payload's content and name. A property that is not found is removed, so a sender cannot supply it instead. */
final class PromoteStep implements StreamStep {
    static final int MAX_VALUE_LENGTH = 1_024;
    private static final int PREFIX_SIZE = 4_096;

    private final Map<String, ElementPath> xml;
    private final Map<String, JsonPointer> json;
    private final @Nullable NamePattern name;

    PromoteStep(Map<String, ElementPath> xml, Map<String, JsonPointer> json, @Nullable NamePattern name) {
        this.xml = xml;
        this.json = json;
        this.name = name;
    }

    @Override
    public Effect effect() {
        return Effect.CHECKS;
    }

    @Override
    public void apply(StepInput input, StepOutput output) throws IOException, StepException {
        Map<String, String> found = new HashMap<>();
        Set<String> keys = new HashSet<>(xml.keySet());
        keys.addAll(json.keySet());
        if (name != null) {
            keys.addAll(name.keys());
            found.putAll(name.find(requireNonNullElse(input.name(), "")));
        }
        found.putAll(fromContent(new BufferedInputStream(input.bytes())));
        for (String key : keys) {
            if (found.getOrDefault(key, "").length() > MAX_VALUE_LENGTH) {
                throw new StepException(
                        "the value for the property " + key + " has over " + MAX_VALUE_LENGTH + " characters");
            }
            output.setProperty(key, found.get(key));
        }
    }

    private Map<String, String> fromContent(InputStream bytes) throws IOException, StepException {
        bytes.mark(PREFIX_SIZE);
        // In every Unicode encoding, only these bytes can precede the first character: a byte-order mark, NUL and white
        // space.
        String start = StringUtils.stripStart(
                new String(bytes.readNBytes(PREFIX_SIZE), StandardCharsets.ISO_8859_1),
                "\u00EF\u00BB\u00BF\u00FE\u00FF\0 \t\r\n");
        bytes.reset();
        if (start.startsWith("<") && !xml.isEmpty()) {
            return XmlValues.find(xml, bytes);
        }
        return (start.startsWith("{") || start.startsWith("[")) && !json.isEmpty()
                ? JsonValues.find(json, bytes)
                : Map.of();
    }
}
