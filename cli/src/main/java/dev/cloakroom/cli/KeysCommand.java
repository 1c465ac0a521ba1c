package dev.cloakroom.cli;

import dev.cloakroom.staging.encryption.KeyFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "keys",
        footer = {"  cloakroom keys new keys.json", "  cloakroom keys rotate keys.json"},
        description = "Creates the key file of an encrypted store, or adds a new primary key to one.")
final class KeysCommand implements Callable<Integer> {
    @Parameters(
            index = "0",
            paramLabel = "new|rotate",
            description = "Whether to create the file, or to add a key to it.")
    private String action = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "The key file.")
    private Path file = Path.of("");

    @Override
    public Integer call() throws IOException {
        switch (action) {
            case "new" ->
                Terminal.print(
                        "Created " + file + " with key " + KeyFile.create(file).primaryId()
                                + ". Keep a copy apart from your backups: without it, neither the store nor a backup can be read.");
            case "rotate" ->
                Terminal.print("Key " + KeyFile.rotate(file).primaryId() + " is now the primary key of " + file
                        + ". Update your copy of the file, and each node's. A running node reads it within seconds.");
            default -> throw new CommandException(Main.EXIT_USAGE, "Specify new or rotate.");
        }
        return Main.EXIT_OK;
    }
}
