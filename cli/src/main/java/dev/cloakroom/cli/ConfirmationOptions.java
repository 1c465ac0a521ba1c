package dev.cloakroom.cli;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Confirms a command that cannot be undone: with a code, with {@code --yes}, or at a prompt. */
final class ConfirmationOptions {
    @Option(
            names = "--confirm",
            paramLabel = "CODE",
            description = "Proceed only if nothing has changed since the preview or list that printed this code.")
    private @Nullable String code;

    @Option(names = "--yes", description = "Proceed without a preview or a prompt. Intended for scripts.")
    private boolean yes;

    Optional<String> code() {
        return Optional.ofNullable(code);
    }

    boolean isGiven() {
        return yes || code != null;
    }

    /**
     * Prompts for confirmation, and fails the command unless the answer is yes. It reads from the terminal, because a
     * script may be using standard input.
     */
    static void ask(String effect) throws IOException {
        Terminal.error(effect);
        System.err.print("Continue? [y/N] ");
        try (BufferedReader terminal = Files.newBufferedReader(Path.of("/dev/tty"))) {
            String answer = terminal.readLine();
            if (answer == null || !answer.strip().matches("(?i)y|yes")) {
                throw new CommandException(Main.EXIT_FAILED, "Nothing was done.");
            }
        }
    }
}
