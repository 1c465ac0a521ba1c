package dev.cloakroom.contracts;

import dev.cloakroom.spi.outlet.CleanupRecords;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** {@link CleanupRecords} in memory. */
final class TestCleanupRecords implements CleanupRecords {
    private final Queue<String> abandoned = new ConcurrentLinkedQueue<>();

    @Override
    public Entry record(String first) {
        return new Entry() {
            private @Nullable String note = first;

            @Override
            public void update(String next) {
                note = next;
            }

            @Override
            public void delete() {
                note = null;
            }

            @Override
            public void close() {
                Optional.ofNullable(note).ifPresent(abandoned::add);
            }
        };
    }

    @Override
    public void cleanUp(Remover remover) throws IOException {
        for (String note : List.copyOf(abandoned)) {
            remover.remove(note);
            abandoned.remove(note);
        }
    }
}
