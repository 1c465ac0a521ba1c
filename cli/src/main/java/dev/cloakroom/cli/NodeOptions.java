package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that talks to a node. */
final class NodeOptions {
    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "The node. Default: CLOAKROOM_URL, or else http://127.0.0.1:8750.")
    private @Nullable String url;

    @Option(
            names = "--token",
            paramLabel = "SECRET",
            description = "A token's secret. Default: CLOAKROOM_TOKEN, which other users cannot see.")
    private @Nullable String token;

    @Option(
            names = "--ca",
            paramLabel = "FILE",
            description = "The certificates to trust, in PEM form. Default: CLOAKROOM_CA, or else the JVM's.")
    private @Nullable String authorities;

    @Option(names = "--json", description = "Print the API's JSON.")
    private boolean json;

    String url() {
        return given(url, "CLOAKROOM_URL").orElse("http://127.0.0.1:8750");
    }

    Cloakroom connect() {
        try {
            Cloakroom node = at();
            Cloakroom known =
                    given(token, "CLOAKROOM_TOKEN").map(node::withToken).orElse(node);
            Optional<Path> trusted = given(authorities, "CLOAKROOM_CA").map(Path::of);
            return trusted.isEmpty() ? known : known.trusting(trusted.get());
        } catch (IOException | IllegalArgumentException e) {
            throw new Failure(Main.WRONG_CALL, Main.sentence(e));
        }
    }

    private static Optional<String> given(@Nullable String option, String variable) {
        return Optional.ofNullable(option)
                .or(() -> Optional.ofNullable(System.getenv(variable)).filter(text -> !text.isBlank()))
                .map(String::strip);
    }

    private Cloakroom at() {
        try {
            return Cloakroom.at(new URI(url()));
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw new Failure(Main.WRONG_CALL, "The node's URL must look like http://127.0.0.1:8750.");
        }
    }

    /** Prints a result as JSON if that was asked for, and otherwise for people. */
    <T> void print(T result, Consumer<T> forPeople) {
        if (json) {
            Terminal.json(result);
        } else {
            forPeople.accept(result);
        }
    }

    boolean json() {
        return json;
    }
}
