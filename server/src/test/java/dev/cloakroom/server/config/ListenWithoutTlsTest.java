package dev.cloakroom.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests listen addresses other than loopback on a node without TLS. */
class ListenWithoutTlsTest {
    private static final String TOKENS = "\ntokens: { ops: { secrets: [0123456789abcdef], allow: [admin] } }";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http: { listen: '0.0.0.0:8750' }",
                "http: { listen: '[::]:8750', behindTlsProxy: false }",
                "broker: { listen: '0.0.0.0:61616' }",
                "broker: { listen: '0.0.0.0:61616' }\nhttp: { behindTlsProxy: true }"
            })
    void aPublicAddressIsRejected(String yaml) {
        assertThatThrownBy(() -> read(yaml + TOKENS, Config.Overrides.NONE))
                .hasMessageContainingAll("listen", "in the clear", "behindTlsProxy");
    }

    @Test
    void aPublicAddressFromTheCommandLineIsRejected() {
        assertThatThrownBy(() -> read(TOKENS, new Config.Overrides(null, new ListenAddress("0.0.0.0", 8750))))
                .hasMessageContainingAll("--listen", "in the clear");
    }

    @Test
    void aPublicAddressBehindAProxyIsAllowedButStillNeedsTokens() throws IOException {
        String yaml = "http: { listen: '0.0.0.0:8750', behindTlsProxy: true }\n"
                + "broker: { listen: '0.0.0.0:61616', behindTlsProxy: true }";

        assertThat(read(yaml + TOKENS, Config.Overrides.NONE).brokerListen()).hasToString("0.0.0.0:61616");
        assertThatThrownBy(() -> read(yaml, Config.Overrides.NONE)).hasMessageContaining("has tokens");
    }

    private Config read(String yaml, Config.Overrides overrides) throws IOException {
        return Config.read(Files.writeString(folder.resolve("cloakroom.yaml"), yaml), overrides, Map.of());
    }
}
