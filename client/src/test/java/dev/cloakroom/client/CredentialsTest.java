package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CredentialsTest {
    private static final String SECRET = "acme-0123456789abcdef";

    @RegisterExtension
    final StubNode node = new StubNode();

    @Test
    void theSecretIsSentAsABearerTokenWithoutSurroundingWhitespace() throws IOException {
        node.next(StubNode.json(200, StubNode.message(new byte[0], State.HELD)));

        node.client()
                .withToken(" " + SECRET + "\r\n")
                .withPatience(Duration.ZERO)
                .message(StubNode.ID);

        assertThat(node.last().header("Authorization")).isEqualTo("Bearer " + SECRET);
    }

    @ParameterizedTest
    @ValueSource(strings = {" more", "\nHost: other", "é"})
    void anInvalidSecretIsRejectedWithoutBeingQuoted(String suffix) {
        assertThatThrownBy(() -> node.client().withToken(SECRET + suffix))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageNotContaining(SECRET);
    }

    @Test
    void aPasswordInTheUrlIsRejectedWithoutBeingQuoted() {
        assertThatThrownBy(() -> Cloakroom.at(URI.create("http://acme:" + SECRET + "@127.0.0.1:1")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageNotContaining(SECRET);
    }

    @Test
    void noFailureQuotesTheSecret() {
        Cloakroom client = node.client().withToken(SECRET).withPatience(Duration.ZERO);
        byte[] echo = SECRET.getBytes(UTF_8);
        for (StubNode.Responder failure : List.of(
                StubNode.status(401),
                StubNode.DISCONNECT,
                StubNode.body(200, "text/plain", echo),
                StubNode.body(502, "text/plain", echo))) {
            node.otherwise(failure);
            assertThatThrownBy(() -> client.pause("out"))
                    .satisfies(error -> assertThat(Stream.iterate(error, cause -> cause != null, Throwable::getCause))
                            .noneMatch(cause -> cause.toString().contains(SECRET)));
        }
        assertThat(Credentials.NONE.withSecret(SECRET).toString()).doesNotContain(SECRET);
    }

    @Test
    void aRejectedRequestSaysWhetherTheTokenIsMissingOrWrong() {
        node.otherwise(StubNode.problem(ErrorCode.UNAUTHENTICATED));

        assertThatThrownBy(() -> node.client().pause("out")).hasMessageContaining("requires a token");
        assertThatThrownBy(() -> node.client().withToken(SECRET).pause("out"))
                .hasMessageContaining("no token with this secret");
    }

    @Test
    void aRedirectIsNotFollowed() {
        node.next((request, exchange) -> {
            exchange.getResponseHeaders().set("Location", node.url("/elsewhere").toString());
            exchange.sendResponseHeaders(302, -1);
        });

        assertThatThrownBy(() -> node.client().withToken(SECRET).status()).isInstanceOf(IOException.class);
        assertThat(node.lines()).containsExactly("GET /v1/status");
    }

    @Test
    void aClientWithATokenAcceptsOnlyPlaceholderUrlsOfItsOwnNode() {
        Cloakroom client = node.client().withToken(SECRET);

        assertThat(client.endpoint(node.url("/v1/attempts/x")).credentials().secret())
                .isEqualTo(SECRET);
        assertThatThrownBy(() -> client.endpoint(node.url("0/v1/attempts/x"))).hasMessageContaining("http.publicUrl");
    }
}
