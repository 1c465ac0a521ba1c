package dev.cloakroom.routes.receive;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;

/** A sequence of uploads that are accepted all together or not at all. */
public interface UploadBatch {
    /** Returns the next upload. The previous body must have been read to its end. There is at least one upload. */
    Optional<IncomingFile> next() throws IOException;

    /** Returns the properties that apply to all uploads. They are known only after the last upload has been read. */
    default Map<String, String> properties() {
        return Map.of();
    }

    static UploadBatch of(IncomingFile only) {
        Queue<IncomingFile> remaining = new ArrayDeque<>(List.of(only));
        return () -> Optional.ofNullable(remaining.poll());
    }
}
