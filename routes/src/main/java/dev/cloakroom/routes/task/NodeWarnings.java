package dev.cloakroom.routes.task;

import dev.cloakroom.spi.Warnings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds the problems of this node that need an operator. {@code status} and the console show them until they are
 * cleared.
 */
public final class NodeWarnings implements Warnings {
    private static final Logger LOG = LoggerFactory.getLogger(NodeWarnings.class);

    private final Map<String, String> byKey = new ConcurrentSkipListMap<>();

    /**
     * Raises a warning, or replaces its text. It is logged only when it is first raised. The text must hold no secret.
     */
    @Override
    public void raise(String key, String sentence) {
        String line = sentence.replaceAll("[\\p{Cc}\\p{Cs}]+", " ");
        if (byKey.put(key, line) == null) {
            LOG.warn("{}", line);
        }
    }

    @Override
    public void clear(String key) {
        byKey.remove(key);
    }

    public List<String> all() {
        return List.copyOf(byKey.values());
    }
}
