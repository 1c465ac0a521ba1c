package dev.cloakroom.routes.step;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepException;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The attributes of a payload that a step can change. The name is null if the sender gave none. */
public record PayloadAttributes(@Nullable String name, String contentType, Map<String, String> properties) {
    private static final int MAX_VALUE_LENGTH = 4_096;

    /** Whether the text can be sent in a header. */
    public static boolean isValidContentType(@Nullable String type) {
        return type != null && type.matches("[!-~][ -~]*");
    }

    PayloadAttributes withName(String text) throws StepException {
        try {
            return new PayloadAttributes(Names.accept(text), contentType, properties);
        } catch (ProblemException e) {
            throw new StepException(
                    "a result cannot be named " + Json.write(text.substring(0, Math.min(text.length(), 300))) + ". "
                            + e.getMessage(),
                    e);
        }
    }

    PayloadAttributes withContentType(String type) {
        if (!isValidContentType(type)) {
            throw new IllegalArgumentException("A content type must be printable ASCII");
        }
        return new PayloadAttributes(name, type, properties);
    }

    PayloadAttributes withProperty(String key, @Nullable String value) throws StepException {
        if (!key.matches("[a-z0-9_]+")) {
            throw new IllegalArgumentException("A property's key must be lower-case letters, digits and _");
        }
        if (value != null
                && (value.length() > MAX_VALUE_LENGTH
                        || value.indexOf(0) >= 0
                        || !UTF_8.newEncoder().canEncode(value))) {
            throw new StepException(
                    "the property " + key + " has over " + MAX_VALUE_LENGTH + " characters, or one that is not text");
        }
        Map<String, String> changed = new TreeMap<>(properties);
        changed.compute(key, (same, earlier) -> value);
        return new PayloadAttributes(name, contentType, Collections.unmodifiableMap(changed));
    }
}
