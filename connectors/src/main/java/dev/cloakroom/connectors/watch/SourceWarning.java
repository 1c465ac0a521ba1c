package dev.cloakroom.connectors.watch;

import dev.cloakroom.spi.Warnings;
import org.jspecify.annotations.Nullable;

/**
 * Collects the problems of one poll into one warning, which stays until a poll has no problems. It is not thread-safe.
 */
public final class SourceWarning {
    private final Warnings warnings;
    private final String key;
    private @Nullable String first;
    private int count;

    public SourceWarning(Warnings warnings, String key) {
        this.warnings = warnings;
        this.key = key;
    }

    public void add(String sentence) {
        if (count++ == 0) {
            first = sentence;
        }
    }

    /** Raises or clears the warning, and starts the next poll's collection. */
    public void publish() {
        if (first == null) {
            clear();
        } else {
            warnings.raise(key, count == 1 ? first : first + " There are " + (count - 1) + " more such problems.");
        }
        first = null;
        count = 0;
    }

    public void clear() {
        warnings.clear(key);
    }
}
