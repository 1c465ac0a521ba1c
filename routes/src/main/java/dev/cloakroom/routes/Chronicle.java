package dev.cloakroom.routes;

import dev.cloakroom.sql.Entry;
import java.util.ArrayList;
import java.util.List;

/** The steps of one transaction, which go into the journal together just before it commits. */
final class Chronicle {
    final List<Entry> journalled = new ArrayList<>();
    final List<Entry> announced = new ArrayList<>();

    private Chronicle() {}

    /** That of the thread's transaction. */
    static Chronicle of(Services services) {
        return services.coordinator().local(Chronicle.class, Chronicle.class, () -> {
            Chronicle chronicle = new Chronicle();
            services.coordinator()
                    .beforeCommit(() -> services.catalog().events().add(chronicle.journalled));
            services.coordinator().afterCommit(() -> chronicle.announced.forEach(services.steps()));
            return chronicle;
        });
    }
}
