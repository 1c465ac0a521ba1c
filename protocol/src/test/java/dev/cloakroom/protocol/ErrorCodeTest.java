package dev.cloakroom.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ErrorCodeTest {
    @Test
    void onlyFailuresOfTheNodeAreTemporary() {
        assertThat(Stream.of(ErrorCode.values())
                        .filter(code -> !code.isPermanent())
                        .map(ErrorCode::code))
                .containsExactly("internal-error", "payload-corrupt", "payload-missing", "unavailable", "store-full");
    }

    @Test
    void aCodeFromALaterReleaseIsClassifiedByItsStatus() {
        assertThat(new ProblemException(new Problem("New", 499, "new", "")).isPermanent())
                .isTrue();
        assertThat(new ProblemException(new Problem("New", 500, "new", "")).isPermanent())
                .isFalse();
    }
}
