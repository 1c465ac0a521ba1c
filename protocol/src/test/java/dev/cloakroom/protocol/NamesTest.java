package dev.cloakroom.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "a.txt",
                " a ",
                "...",
                ".hidden",
                "100%.txt",
                "a+b",
                "${x}",
                "{name}",
                "報告 😀.pdf",
                "e\u0301",
                "CON",
                "a:b*?"
            })
    void keepsAnOrdinaryNameAsItIs(String name) {
        assertThat(Names.accept(name)).isEqualTo(name);
        assertThat(PercentEncoding.decode(PercentEncoding.encode(name).getBytes(US_ASCII)))
                .isEqualTo(name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"../../etc/a.txt", "C:\\Users\\me\\a.txt", "/a.txt"})
    void dropsFolders(String path) {
        assertThat(Names.accept(path)).isEqualTo("a.txt");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "..", "a/..", "a/", ".cloakroom", "a\nb", "a\0b", "a\u007f"})
    void refusesInvalidFileNames(String name) {
        assertThatThrownBy(() -> Names.accept(name))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        e -> assertThat(e.problem().code()).isEqualTo("invalid-name"));
    }

    @Test
    void limitsTheLengthInBytes() {
        assertThat(Names.accept("報".repeat(85))).hasSize(85);
        assertThatThrownBy(() -> Names.accept("報".repeat(85) + "a")).hasMessageContaining("256 bytes");
    }
}
