package dev.cloakroom.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class TokensTest {
    @Test
    void aSignatureIsValidForOneSessionUntilItsSecretIsRemoved() {
        UUID session = UUID.randomUUID();
        String signature = tokens("old-secret").sign(session, "old-secret").orElseThrow();

        assertThat(signature).doesNotContain("old-secret");
        assertThat(tokens("new-secret", "old-secret").signerOf(session, signature))
                .map(Caller::token)
                .hasValue("ops");
        assertThat(tokens("old-secret").signerOf(UUID.randomUUID(), signature)).isEmpty();
        assertThat(tokens("new-secret").signerOf(session, signature)).isEmpty();
        assertThat(tokens("new-secret").sign(session, "old-secret")).isEmpty();
    }

    /** The catalog stores fingerprints and browsers store signatures, so both must survive an upgrade. */
    @Test
    void fingerprintsAndSignaturesKeepTheirForm() {
        List<String> stored = new ArrayList<>();
        tokens("secret").withSince((name, fingerprints) -> {
            stored.addAll(fingerprints);
            return Instant.EPOCH;
        });

        assertThat(stored).containsExactly("3e9cf0226e33fa5d51429b6d5fe8cb4f62d9271a313f7f46b58616452f7786b0");
        assertThat(tokens("secret").sign(new UUID(0, 0), "secret"))
                .hasValue("d7eca1184aa964e3b8eb409ba04322bca37efd93f2052d5c4020c7ccf0af6190");
    }

    private static Tokens tokens(String... secrets) {
        return new Tokens(List.of(new Tokens.Token("ops", List.of(secrets), List.of(), Set.of(Caller.OPERATE), null)));
    }
}
