package dev.cloakroom.routes.map;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.xml.sax.ext.DefaultHandler2;

/** Refuses an entity that nests others to a huge size as soon as it is declared, before the parser spends time on it. */
final class EntitySizes extends DefaultHandler2 {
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
        if (size > Allowance.MOST_BYTES) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "The document's entity " + name + " expands to over " + (Allowance.MOST_BYTES >> 20)
                            + " MiB, which is more than a map takes.");
        }
        sizes.put(name, size);
    }
}
