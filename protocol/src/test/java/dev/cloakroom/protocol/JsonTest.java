package dev.cloakroom.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JsonTest {
    @Test
    void listsAndMapsThatAnOlderNodeOmitsAreEmpty() {
        assertThat(Json.read("{\"outlets\":null,\"nodes\":[]}", Status.class))
                .isEqualTo(new Status(Map.of(), Map.of(), List.of(), List.of(), List.of()));
    }

    @Test
    void countsThatAnOlderNodeOmitsAreZero() {
        assertThat(Json.read("{\"count\":2,\"bytes\":5}", Tally.class)).isEqualTo(new Tally(2, 5));
    }
}
