package dev.cloakroom.connectors.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CamelUriTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "ftp://me:hunter2@h/in",
                "ftp://h/hooks/hunter2",
                "ftp://me:pass@h/hunter2",
                "ftp://h/in?password=RAW(hunter2)"
            })
    void anErrorThatQuotesTheUriShowsNoSecret(String uri) {
        assertThat(new CamelUri(uri).describe(new IOException("No answer from " + uri)))
                .startsWith("No answer")
                .doesNotContain("hunter2");
    }

    @Test
    void aFileGetsATemporaryNameUnlessItHasOne() {
        assertThat(CamelUri.forProducer("file:out").text()).contains("tempFileName=");
        assertThat(CamelUri.forProducer("file:out?tempPrefix=.").text()).doesNotContain("tempFileName");
    }

    @Test
    void anOptionThatTheUserHasSetIsKept() {
        assertThat(CamelUri.forProducer("ftp://h/out?passiveMode=false&fileExist=Override")
                        .text())
                .contains("binary=true")
                .doesNotContain("passiveMode=true", "fileExist=Fail");
    }

    @Test
    void aCharsetIsRefusedBecauseItChangesTheBytes() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CamelUri.forProducer("file:out?charset=utf-8"))
                .withMessageContaining("charset");
    }
}
