package dev.cloakroom.connectors.watch;

import dev.cloakroom.routes.NodeWarnings;
import org.jspecify.annotations.Nullable;

/**
 * Collects the problems of one poll into one warning, which stays until a poll has no problems. It is not thread-safe.
 */
final class SourceWarning {
    private final NodeWarnings warnings;
    private final String key;
    private @Nullable String first;
    private int count;

    SourceWarning(NodeWarnings warnings, String key) {
        this.warnings = warnings;
        this.key = key;
    }

    void add(String sentence) {
        if (count++ == 0) {
            first = sentence;
        }
    }

    /** Raises or clears the warning, and starts the next poll's collection. */
    void publish() {
        if (first == null) {
            clear();
        } else {
            warnings.raise(key, count == 1 ? first : first + " There are " + (count - 1) + " more such problems.");
        }
        first = null;
        count = 0;
    }

    void clear() {
        warnings.clear(key);
    }
}
