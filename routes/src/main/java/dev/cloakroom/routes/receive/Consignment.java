package dev.cloakroom.routes.receive;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;

/** Uploads that come one after another, and are taken all or none. */
public interface Consignment {
    /** The next, once the body before it has been read to its end. There is at least one. */
    Optional<Upload> next() throws IOException;

    /** Properties for all of them, which are known only after the last. */
    default Map<String, String> properties() {
        return Map.of();
    }

    static Consignment of(Upload only) {
        Queue<Upload> rest = new ArrayDeque<>(List.of(only));
        return () -> Optional.ofNullable(rest.poll());
    }
}
