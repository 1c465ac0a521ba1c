package dev.cloakroom.spi.step;

import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The payload that a step reads.
 *
 * @param name null if the sender gave none
 */
public record StepInput(@Nullable String name, String contentType, Map<String, String> properties, InputStream bytes) {}
