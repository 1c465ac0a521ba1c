package dev.cloakroom.routes.receive;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Pins the keys that are stored in the catalog. */
class StoredKeysTest {
    @Test
    void keysThatTheNodeMakesItself() {
        assertThat(SourceReceiver.KEY_PREFIX).isEqualTo("watch\n");
        assertThat(TusConcatenation.keyOf(List.of(UUID.fromString("00000000-0000-7000-8000-000000000001"))))
                .isEqualTo("concat\nedbb36d1-a4b8-3f32-b6e8-816696382152");
    }
}
