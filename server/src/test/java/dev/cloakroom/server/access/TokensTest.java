package dev.cloakroom.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TokensTest {
    private static final Instant NOON = Instant.parse("2026-12-25T12:00:00Z");

    @Test
    void aPassEndsWithItsTimeOrItsSecret() {
        String pass = tokens("old-secret").pass("old-secret", NOON).orElseThrow();

        assertThat(pass).doesNotContain("old-secret");
        assertThat(tokens("new-secret", "old-secret").bearerOf(pass, NOON.minusSeconds(1)))
                .map(Caller::token)
                .hasValue("ops");
        assertThat(tokens("old-secret").bearerOf(pass, NOON)).isEmpty();
        assertThat(tokens("new-secret").bearerOf(pass, NOON.minusSeconds(1))).isEmpty();
        assertThat(tokens("new-secret").pass("old-secret", NOON)).isEmpty();
    }

    private static Tokens tokens(String... secrets) {
        return new Tokens(List.of(new Tokens.Token("ops", List.of(secrets), Set.of(Caller.OPERATE), null)));
    }
}
