package dev.cloakroom.connectors.xml;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.xml.sax.ext.DefaultHandler2;

/**
 * Rejects an entity whose nested references expand to a huge size. The check runs at the declaration, before the parser
 * spends time on expanding it.
 */
final class EntitySizeLimiter extends DefaultHandler2 {
    private static final Pattern REFERENCE = Pattern.compile("&([^&;]+);");

    private final Map<String, Long> sizes = new HashMap<>();

    @Override
    public void internalEntityDecl(String name, String value) {
        long size = value.length()
                + REFERENCE
                        .matcher(value)
                        .results()
                        .mapToLong(reference -> sizes.getOrDefault(reference.group(1), 0L))
                        .sum();
        if (size > XmlMemoryBudget.MAX_BYTES) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "The document's entity " + name + " expands to over " + (XmlMemoryBudget.MAX_BYTES >> 20)
                            + " MiB, which exceeds the limit.");
        }
        sizes.put(name, size);
    }
}
