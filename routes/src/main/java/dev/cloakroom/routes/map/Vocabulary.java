package dev.cloakroom.routes.map;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The names in one document. The parser and Saxon keep each that they meet, so they are bounded in number and size. */
final class Vocabulary {
    static final int MOST_NAMES = 10_000;
    static final int MOST_CHARACTERS = 500_000;
    private static final int MOST_NAMESPACES = 256;

    /** Saxon keeps every namespace for as long as the process lives. */
    private static final Set<String> NAMESPACES_EVER = ConcurrentHashMap.newKeySet();

    private static final AtomicLong ROOM_FOR_NAMESPACES = new AtomicLong(4 << 20);

    private final Set<String> names = new HashSet<>();
    private final Set<String> namespaces = new HashSet<>();
    private int characters;

    /** False if that is too much. */
    boolean add(String name) {
        characters += names.add(name) ? name.length() : 0;
        return names.size() <= MOST_NAMES && characters <= MOST_CHARACTERS;
    }

    boolean addNamespace(String prefix, String uri) {
        if (!add("xmlns:" + prefix + "=" + uri) || (namespaces.add(uri) && namespaces.size() > MOST_NAMESPACES)) {
            return false;
        }
        if (!NAMESPACES_EVER.contains(uri) && ROOM_FOR_NAMESPACES.addAndGet(-(uri.length() + 100L)) < 0) {
            throw new ProblemException(
                    ErrorCode.UNAVAILABLE,
                    "The node has met too many different XML namespaces, and takes no new one until it is restarted.");
        }
        NAMESPACES_EVER.add(uri);
        return true;
    }

    Set<String> names() {
        return names;
    }
}
