package dev.cloakroom.contracts;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the contract on a correct store in memory, and shows that it detects each flaw of a broken one. */
class StoreContractTest extends StoreContract {
    enum Flaw {
        NONE,
        IGNORES_READ_OFFSET,
        CHANGES_IDENTITY,
        KEEPS_BYTES_AFTER_THE_OFFSET,
        ENLISTS_ANYTHING,
        DELETES_NOTHING,
        LISTS_NOTHING
    }

    private Flaw flaw = Flaw.NONE;
    private final Map<UUID, ByteArrayOutputStream> place = new ConcurrentHashMap<>();

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void detectsAFlaw(Flaw broken) {
        flaw = broken;
        Work test = switch (broken) {
            case NONE -> throw new IllegalArgumentException();
            case IGNORES_READ_OFFSET -> () -> readsBackWhatWasCommitted(8097);
            case CHANGES_IDENTITY -> this::keepsItsIdentityAndPayloadsAcrossARestart;
            case KEEPS_BYTES_AFTER_THE_OFFSET -> () -> resumesAtACheckpointAndDiscardsLaterBytes(1, false);
            case ENLISTS_ANYTHING -> this::refusesToCommitADraftThatIsMissingOrHasAnotherSize;
            case DELETES_NOTHING -> this::deletionIsRepeatableAndThePayloadIsThenMissing;
            case LISTS_NOTHING -> this::listsAndDeletesAnUnfinishedDraft;
        };
        assertThatThrownBy(test::run).isInstanceOf(AssertionError.class);
    }

    @Override
    protected PayloadStore newStore() {
        return new MemoryStore();
    }

    private final class MemoryStore implements PayloadStore {
        private final String identity =
                flaw == Flaw.CHANGES_IDENTITY ? UUID.randomUUID().toString() : "memory";

        @Override
        public String identity() {
            return identity;
        }

        @Override
        public Draft draft(UUID id, long offset) throws IOException {
            ByteArrayOutputStream bytes = place.computeIfAbsent(id, absent -> new ByteArrayOutputStream());
            if (bytes.size() < offset) {
                throw PayloadException.corrupt(id, "is shorter than it was");
            }
            if (flaw != Flaw.KEEPS_BYTES_AFTER_THE_OFFSET) {
                byte[] before = bytes.toByteArray();
                bytes.reset();
                bytes.write(before, 0, (int) offset);
            }
            return new MemoryDraft(bytes);
        }

        @Override
        public void enlist(UUID id, long size) throws IOException {
            if (!holds(id, size) && flaw != Flaw.ENLISTS_ANYTHING) {
                throw PayloadException.missing(id);
            }
        }

        @Override
        public InputStream open(UUID id, long offset) throws IOException {
            if (!place.containsKey(id)) {
                throw PayloadException.missing(id);
            }
            InputStream bytes = new ByteArrayInputStream(place.get(id).toByteArray());
            bytes.skipNBytes(flaw == Flaw.IGNORES_READ_OFFSET ? 0 : offset);
            return bytes;
        }

        @Override
        public boolean holds(UUID id, long size) {
            return place.containsKey(id) && place.get(id).size() == size;
        }

        @Override
        public void delete(List<UUID> ids) {
            if (flaw != Flaw.DELETES_NOTHING) {
                ids.forEach(place::remove);
            }
        }

        @Override
        public Stream<UUID> ids() {
            return flaw == Flaw.LISTS_NOTHING ? Stream.empty() : place.keySet().stream();
        }
    }

    private record MemoryDraft(ByteArrayOutputStream content) implements PayloadStore.Draft {
        @Override
        public void write(byte[] bytes, int offset, int length) {
            content.write(bytes, offset, length);
        }

        @Override
        public void finish(boolean durably) {}

        @Override
        public PayloadStore.Sync checkpoint() {
            return () -> {};
        }

        @Override
        public void close() {}
    }
}
