package dev.cloakroom.routes.map;

import java.util.HashSet;
import java.util.Set;

/** The names in one document. The parser and Saxon keep each that they meet, so they are bounded in number and size. */
final class Vocabulary {
    private static final int MOST_NAMES = 10_000;
    private static final int MOST_CHARACTERS = 500_000;
    private static final int MOST_NAMESPACES = 256;

    private final Set<String> names = new HashSet<>();
    private final Set<String> namespaces = new HashSet<>();
    private int characters;

    /** False if that is too much. */
    boolean add(String name) {
        characters += names.add(name) ? name.length() : 0;
        return names.size() <= MOST_NAMES && characters <= MOST_CHARACTERS;
    }

    boolean addNamespace(String prefix, String uri) {
        namespaces.add(uri);
        return add("xmlns:" + prefix + "=" + uri) && namespaces.size() <= MOST_NAMESPACES;
    }
}
