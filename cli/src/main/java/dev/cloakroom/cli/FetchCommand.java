package dev.cloakroom.cli;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.Message;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "fetch",
        footer = "  cloakroom fetch 7c41e9a2 -o big.iso",
        description = "Downloads a staged payload and verifies its checksum.")
final class FetchCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(paramLabel = "ID", description = "The message's id, or a unique part of it.")
    private @Nullable IdArgument id;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "The file to write or replace. Default: standard output.")
    private Path output = Path.of("-");

    @Override
    public Integer call() throws IOException {
        boolean toStandardOutput = output.toString().equals("-");
        if (toStandardOutput && node.json()) {
            throw new CommandException(
                    Main.EXIT_USAGE, "--json requires -o FILE, because the payload would go to standard output.");
        }
        if (Files.isDirectory(output) && !toStandardOutput) {
            throw new CommandException(Main.EXIT_USAGE, output + " is a folder. Pass a file name to -o.");
        }
        Cloakroom cloakroom = node.connect();
        Message message = cloakroom.message(requireNonNull(id).resolveMessage(cloakroom));
        try (InputStream payload = cloakroom.payload(message)) {
            if (toStandardOutput) {
                // System.out would hide write errors, such as a full disk.
                payload.transferTo(new FileOutputStream(FileDescriptor.out));
            } else if (Files.exists(output) && !Files.isRegularFile(output)) {
                try (OutputStream device = Files.newOutputStream(output, StandardOpenOption.WRITE)) {
                    payload.transferTo(device);
                }
            } else {
                save(payload, Files.exists(output) ? output.toRealPath() : output.toAbsolutePath());
            }
        }
        node.print(message, fetched -> {});
        return Main.EXIT_OK;
    }

    /**
     * Writes a temporary file, and renames it only when it is complete, verified and synced. The user may delete the
     * staged payload next, which makes this file the only copy.
     */
    private static void save(InputStream payload, Path file) throws IOException {
        Path part = requireNonNull(file.getParent()).toRealPath().resolve(".cloakroom-" + UUID.randomUUID() + ".part");
        part.toFile().deleteOnExit();
        try (FileChannel channel = FileChannel.open(part, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            payload.transferTo(Channels.newOutputStream(channel));
            channel.force(true);
        }
        Files.move(part, file, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel folder = FileChannel.open(requireNonNull(part.getParent()), StandardOpenOption.READ)) {
            folder.force(true);
        }
    }
}
