package dev.cloakroom.connectors.watch;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GlobTest {
    @ParameterizedTest
    @ValueSource(strings = {"*.csv, *.txt", "*.csv,*.txt", "*.csv;*.txt", "*.csv|*.txt", "*.csv *.txt"})
    void severalPatternsInOneStringAreRejectedWithAHintToUseAList(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Glob(text))
                .withMessageContaining("[\"*.csv\", \"*.txt\"]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*.{csv, txt}", "*.csv "})
    void aStraySpaceIsRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> new Glob(text)).withMessageContaining("space");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*.{csv,txt}", "Smith[,] *.pdf", "report *.csv", "a\\,b"})
    void intentionalCommasAndSpacesAreAccepted(String text) {
        assertThatNoException().isThrownBy(() -> new Glob(text));
    }
}
