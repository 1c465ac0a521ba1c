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
        description = "Validates a configuration file, or applies or exports the central configuration.")
final class ConfigCommand {
    /** The read limit. It is larger than any configuration that a node accepts, even after encryption. */
    private static final int MAX_FILE_BYTES = 4 << 20;

    private static final int MIN_PASSPHRASE_LENGTH = 12;

    @Command(
            name = "check",
            footer = "  cloakroom config check cloakroom.yaml",
            description = "Validates a configuration file without starting a node.")
    void check(@Parameters(paramLabel = "FILE", description = "The YAML file.") Path file) {
        Terminal.print(LocalNode.check(file));
    }

    @Command(
            name = "apply",
            footer = {"  cloakroom config apply routing.yaml --dry-run", "  cloakroom config apply routing.yaml"},
            description =
                    "Stores a new central configuration (inboxes, outlets, rules, tokens and alerts), and shows what"
                            + " changes. It applies to all nodes that have central: true.")
    void apply(
            @Parameters(paramLabel = "FILE", description = "A YAML file, or an encrypted export.") Path file,
            @Option(names = "--dry-run", description = "Only validate the file and show what would change.")
                    boolean dryRun,
            @Mixin NodeOptions node)
            throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_FILE_BYTES);
        }
        try {
            node.print(
                    node.connect()
                            .apply(
                                    PassphraseCipher.isEncrypted(bytes)
                                            ? PassphraseCipher.decrypt(bytes, passphrase(false))
                                            : bytes,
                                    dryRun),
                    revision -> {
                        revision.changes().forEach(Terminal::print);
                        Terminal.print((revision.changes().isEmpty() ? "No setting differs. " : "")
                                + (dryRun ? "It would be version " : "It is version ") + revision.version() + ".");
                    });
        } catch (ProblemException e) {
            throw e.is(ErrorCode.BAD_REQUEST)
                    ? new CommandException(
                            Main.EXIT_USAGE,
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
            description = "Prints the central configuration without resolving its variable references.")
    void export(
            @Option(names = "--encrypt", description = "Encrypt the output with CLOAKROOM_PASSPHRASE.") boolean encrypt,
            @Mixin NodeOptions node)
            throws IOException, GeneralSecurityException {
        if (encrypt && node.json()) {
            throw new CommandException(Main.EXIT_USAGE, "Use either --encrypt or --json.");
        }
        Configuration stored = node.connect().configuration();
        byte[] yaml = stored.yaml().getBytes(UTF_8);
        byte[] text = encrypt ? PassphraseCipher.encrypt(yaml, passphrase(true)).getBytes(UTF_8) : yaml;
        node.print(stored, unused -> System.out.writeBytes(text));
        if (!Terminal.isOutputWritable()) {
            throw new IOException("The configuration could not be written to standard output.");
        }
    }

    private static char[] passphrase(boolean isNew) {
        String passphrase = System.getenv().getOrDefault("CLOAKROOM_PASSPHRASE", "");
        if (passphrase.length() < (isNew ? MIN_PASSPHRASE_LENGTH : 1)) {
            throw new CommandException(
                    Main.EXIT_USAGE,
                    "Set CLOAKROOM_PASSPHRASE to "
                            + (isNew
                                    ? "a passphrase of " + MIN_PASSPHRASE_LENGTH + " characters or more."
                                    : "the file's passphrase."));
        }
        return passphrase.toCharArray();
    }
}
