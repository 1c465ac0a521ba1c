package dev.cloakroom.spi.source;

import dev.cloakroom.spi.PluginContext;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/** The checked settings of one inbox's source. One node of a cluster runs it. */
public interface SourceDefinition {
    /**
     * Identifies the place that it reads. After a reload, a source starts only when each removed or changed source with
     * the same location has been closed. The text is never shown, so it may hold a secret.
     */
    String location();

    /**
     * Names the place that it reads, without a secret. The sender of each payload is the source's type, a colon and this text. By
     * default, it is the inbox's name.
     */
    default Optional<String> displayName() {
        return Optional.empty();
    }

    /**
     * Starts fetching, and returns. Poll with {@link PluginContext#every}. If this throws, the node shows the
     * message, which must hold no secret, and calls it again shortly.
     *
     * @return stops the source, and returns when the payload that it is reading is finished. The node calls it when the
     *     source's settings change, and at shutdown
     */
    Closeable start(Ingest ingest, SourceContext context) throws IOException;
}
