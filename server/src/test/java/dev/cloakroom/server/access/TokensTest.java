package dev.cloakroom.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class TokensTest {
    @Test
    void aSignatureHoldsForOneSessionUntilItsSecretIsRemoved() {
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

    private static Tokens tokens(String... secrets) {
        return new Tokens(List.of(new Tokens.Token("ops", List.of(secrets), Set.of(Caller.OPERATE), null)));
    }
}
