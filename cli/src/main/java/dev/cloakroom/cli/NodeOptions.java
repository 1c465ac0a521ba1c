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
            description = "The node's URL. Default: CLOAKROOM_URL, or else http://127.0.0.1:8750.")
    private @Nullable String url;

    @Option(
            names = "--token",
            paramLabel = "SECRET",
            description = "The secret of an access token. Default: CLOAKROOM_TOKEN, which is safer because other users"
                    + " cannot see it.")
    private @Nullable String token;

    @Option(
            names = "--ca",
            paramLabel = "FILE",
            description = "A PEM file of trusted certificates. Default: CLOAKROOM_CA, or else the JVM's trust store.")
    private @Nullable String caFile;

    @Option(names = "--json", description = "Print the result as JSON, in the HTTP API's format.")
    private boolean json;

    String url() {
        return optionOrEnvironment(url, "CLOAKROOM_URL").orElse("http://127.0.0.1:8750");
    }

    Cloakroom connect() {
        try {
            Cloakroom node = newClient();
            Cloakroom authenticated = optionOrEnvironment(token, "CLOAKROOM_TOKEN")
                    .map(node::withToken)
                    .orElse(node);
            Optional<Path> trusted = optionOrEnvironment(caFile, "CLOAKROOM_CA").map(Path::of);
            return trusted.isEmpty() ? authenticated : authenticated.trusting(trusted.get());
        } catch (IOException | IllegalArgumentException e) {
            throw new CommandException(Main.EXIT_USAGE, Main.errorMessage(e));
        }
    }

    private static Optional<String> optionOrEnvironment(@Nullable String option, String variable) {
        return Optional.ofNullable(option)
                .or(() -> Optional.ofNullable(System.getenv(variable)).filter(text -> !text.isBlank()))
                .map(String::strip);
    }

    private Cloakroom newClient() {
        try {
            return Cloakroom.at(new URI(url()));
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw new CommandException(Main.EXIT_USAGE, "The node's URL must look like http://127.0.0.1:8750.");
        }
    }

    /** Prints a result as JSON if {@code --json} is set, and otherwise as text. */
    <T> void print(T result, Consumer<T> printAsText) {
        if (json) {
            Terminal.json(result);
        } else {
            printAsText.accept(result);
        }
    }

    boolean json() {
        return json;
    }
}
