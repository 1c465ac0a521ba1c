package dev.cloakroom.connectors.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.connectors.common.FixedAttempt;
import java.time.ZoneOffset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlTemplateTest {
    @ParameterizedTest
    @CsvSource({
        "https://h/in/{name}, a b#?%.csv, , https://h/in/a%20b%23%3F%25.csv",
        "https://h/{sender}/{name}, a, ../x, https://h/.._x/a",
        "https://h/{sender}/{name}, a, .., https://h/_../a",
        "https://h/{sender}/{name}, a, , https://h/_/a",
        "http://h:81?by={sender}&n=1, a, x&n=2, http://h:81?by=x%26n%3D2&n=1",
        "https://h/bücher/, a, , https://h/b%C3%BCcher/"
    })
    void noValueAddsASegmentOrAParameter(String template, String name, String sender, String url) throws Exception {
        assertThat(new UrlTemplate(template, ZoneOffset.UTC).urlFor(FixedAttempt.message(name, sender)))
                .hasToString(url);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://{sender}.h/hunter",
                "https://me:hunter@h/",
                "ftp://h/hunter",
                "h/hunter",
                "https://h/a hunter",
                "https://h:99999/hunter"
            })
    void rejectsAnInvalidUrlWithoutQuotingIt(String template) {
        assertThatThrownBy(() -> new UrlTemplate(template, ZoneOffset.UTC))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageNotContaining("hunter");
    }
}
