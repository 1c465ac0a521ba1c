package dev.cloakroom.connectors.xml;

import java.util.HashSet;
import java.util.Set;

/**
 * Limits the number and total size of the distinct names in one document, because the parser and Saxon keep every name
 * that they see.
 */
final class XmlNameLimiter {
    private static final int MAX_NAMES = 10_000;
    private static final int MAX_CHARACTERS = 500_000;
    private static final int MAX_NAMESPACES = 256;

    private final Set<String> names = new HashSet<>();
    private final Set<String> namespaces = new HashSet<>();
    private int characters;

    /** Adds a name, and returns false if a limit is now exceeded. */
    boolean add(String name) {
        characters += names.add(name) ? name.length() : 0;
        return names.size() <= MAX_NAMES && characters <= MAX_CHARACTERS;
    }

    boolean addNamespace(String prefix, String uri) {
        namespaces.add(uri);
        return add("xmlns:" + prefix + "=" + uri) && namespaces.size() <= MAX_NAMESPACES;
    }
}
