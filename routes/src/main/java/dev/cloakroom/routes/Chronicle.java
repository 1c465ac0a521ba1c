package dev.cloakroom.routes;

import dev.cloakroom.sql.Entry;
import java.util.ArrayList;
import java.util.List;

/** Buffers the journal entries of one transaction, and inserts them together just before it commits. */
final class Chronicle {
    final List<Entry> journalled = new ArrayList<>();
    final List<Entry> announced = new ArrayList<>();

    private Chronicle() {}

    /** Returns the buffer of the current transaction. */
    static Chronicle of(Services services) {
        return services.coordinator().local(Chronicle.class, Chronicle.class, () -> {
            Chronicle buffer = new Chronicle();
            services.coordinator()
                    .beforeCommit(() -> services.catalog().events().add(buffer.journalled));
            services.coordinator().afterCommit(() -> buffer.announced.forEach(services.steps()));
            return buffer;
        });
    }
}
