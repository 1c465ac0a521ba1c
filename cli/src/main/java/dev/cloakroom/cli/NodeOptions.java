package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import java.net.URI;
import java.net.URISyntaxException;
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

    @Option(names = "--json", description = "Print the API's JSON.")
    private boolean json;

    String url() {
        return Optional.ofNullable(url)
                .or(() -> Optional.ofNullable(System.getenv("CLOAKROOM_URL")).filter(text -> !text.isBlank()))
                .orElse("http://127.0.0.1:8750")
                .strip();
    }

    Cloakroom connect() {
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
