package dev.cloakroom.routes;

import dev.cloakroom.sql.journal.JournalEntry;
import java.util.ArrayList;
import java.util.List;

/** Buffers the journal entries of one transaction, and inserts them together just before it commits. */
final class JournalBuffer {
    final List<JournalEntry> toJournal = new ArrayList<>();
    final List<JournalEntry> toNotify = new ArrayList<>();

    private JournalBuffer() {}

    /** Returns the buffer of the current transaction. */
    static JournalBuffer of(Services services) {
        return services.coordinator().transactionLocal(JournalBuffer.class, JournalBuffer.class, () -> {
            JournalBuffer buffer = new JournalBuffer();
            services.coordinator()
                    .beforeCommit(() -> services.catalog().events().add(buffer.toJournal));
            services.coordinator().afterCommit(() -> buffer.toNotify.forEach(services.stepListener()));
            return buffer;
        });
    }
}
