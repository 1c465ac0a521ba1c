package dev.cloakroom.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Configuration;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.regex.Matcher;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "config",
        footer = "  cloakroom config check cloakroom.yaml",
        description = "Checks a node's configuration, and stores and exports the central one.")
final class ConfigCommand {
    /** More than a node takes, even when it is encrypted. */
    private static final int LARGEST = 4 << 20;

    private static final int SHORTEST_PASSPHRASE = 12;

    @Command(
            name = "check",
            footer = "  cloakroom config check cloakroom.yaml",
            description = "Checks a configuration file without starting anything.")
    void check(@Parameters(paramLabel = "FILE", description = "The YAML file.") Path file) {
        Terminal.print(LocalNode.check(file));
    }

    @Command(
            name = "apply",
            footer = {"  cloakroom config apply routing.yaml --dry-run", "  cloakroom config apply routing.yaml"},
            description =
                    "Stores inboxes, outlets, rules and tokens for all nodes with central: true, and shows what changes.")
    void apply(
            @Parameters(paramLabel = "FILE", description = "A YAML file, or an encrypted export.") Path file,
            @Option(names = "--dry-run", description = "Check it and show what would change, and store nothing.")
                    boolean dryRun,
            @Mixin NodeOptions node)
            throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(LARGEST);
        }
        try {
            node.print(
                    node.connect().apply(Seal.isClosed(bytes) ? Seal.open(bytes, passphrase(false)) : bytes, dryRun),
                    revision -> {
                        revision.changes().forEach(Terminal::print);
                        Terminal.print((revision.changes().isEmpty() ? "No setting differs. " : "")
                                + (dryRun ? "It would be version " : "It is version ") + revision.version() + ".");
                    });
        } catch (ProblemException e) {
            throw e.is(ErrorCode.BAD_REQUEST)
                    ? new Failure(
                            Main.WRONG_CALL,
                            e.problem()
                                    .detail()
                                    .replaceFirst(
                                            "^The central configuration", Matcher.quoteReplacement(file.toString())))
                    : e;
        }
    }

    @Command(
            name = "export",
            footer = {"  cloakroom config export", "  cloakroom config export --encrypt"},
            description = "Prints the central configuration, with its references unresolved.")
    void export(
            @Option(names = "--encrypt", description = "Encrypt it under CLOAKROOM_PASSPHRASE.") boolean encrypts,
            @Mixin NodeOptions node)
            throws IOException, GeneralSecurityException {
        if (encrypts && node.json()) {
            throw new Failure(Main.WRONG_CALL, "Give either --encrypt or --json.");
        }
        Configuration stored = node.connect().configuration();
        byte[] yaml = stored.yaml().getBytes(UTF_8);
        byte[] text = encrypts ? Seal.close(yaml, passphrase(true)).getBytes(UTF_8) : yaml;
        node.print(stored, unused -> System.out.writeBytes(text));
        if (!Terminal.isRead()) {
            throw new IOException("The configuration could not be written to standard output.");
        }
    }

    private static char[] passphrase(boolean isNew) {
        String given = System.getenv().getOrDefault("CLOAKROOM_PASSPHRASE", "");
        if (given.length() < (isNew ? SHORTEST_PASSPHRASE : 1)) {
            throw new Failure(
                    Main.WRONG_CALL,
                    "Set CLOAKROOM_PASSPHRASE to "
                            + (isNew
                                    ? "a passphrase of " + SHORTEST_PASSPHRASE + " characters or more."
                                    : "the file's passphrase."));
        }
        return given.toCharArray();
    }
}
