package dev.cloakroom.cli;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a command that cannot be undone is confirmed: with a code, with {@code --yes}, or at a prompt. */
final class Confirmation {
    @Option(
            names = "--confirm",
            paramLabel = "CODE",
            description = "Act only if nothing has changed since the preview or list that printed this code.")
    private @Nullable String code;

    @Option(names = "--yes", description = "Act on whatever matches now, without a preview. For scripts.")
    private boolean yes;

    Optional<String> code() {
        return Optional.ofNullable(code);
    }

    boolean isGiven() {
        return yes || code != null;
    }

    /** Asks at the terminal, since standard input may belong to a script. Ends the command unless the answer is yes. */
    static void ask(String effect) throws IOException {
        Terminal.error(effect);
        System.err.print("Continue? [y/N] ");
        try (BufferedReader terminal = Files.newBufferedReader(Path.of("/dev/tty"))) {
            String answer = terminal.readLine();
            if (answer == null || !answer.strip().matches("(?i)y|yes")) {
                throw new Failure(Main.FAILED, "Nothing was done.");
            }
        }
    }
}
