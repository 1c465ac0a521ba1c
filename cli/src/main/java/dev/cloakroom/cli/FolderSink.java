package dev.cloakroom.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.client.Nack;
import dev.cloakroom.client.PolledDelivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.Placeholder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Saves payloads for {@code consume --to}. A file gets its name only when it is complete, verified and synced. */
final class FolderSink implements ConsumeCommand.Sink {
    private final Path folder;

    FolderSink(Path folder) throws IOException {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new CommandException(Main.EXIT_USAGE, folder + " is not a folder.");
        }
        Path existing = folder.toAbsolutePath();
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        Files.createDirectories(folder);
        this.folder = folder;
        for (Path created = folder.toAbsolutePath();
                !created.equals(existing);
                created = requireNonNull(created.getParent())) {
            sync(requireNonNull(created.getParent()));
        }
        if (!Files.isWritable(folder)) {
            throw new AccessDeniedException(folder.toString());
        }
    }

    @Override
    public String accept(PolledDelivery delivery) throws Nack, IOException {
        Placeholder placeholder = delivery.placeholder();
        for (int attempt = 1; attempt < placeholder.attempt(); attempt++) {
            // A consumer that was killed may have left this file.
            Files.deleteIfExists(temporaryFile(placeholder, attempt));
        }
        Path temporary = temporaryFile(placeholder, placeholder.attempt());
        try {
            try (InputStream payload = delivery.openPayload();
                    FileChannel file =
                            FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                OutputStream out = Channels.newOutputStream(file);
                byte[] block = new byte[256 * 1024];
                for (int count; (count = ConsumeCommand.read(payload, block)) >= 0; ) {
                    out.write(block, 0, count);
                }
                file.force(true);
            }
            Path saved = publish(temporary, placeholder);
            sync(folder);
            return saved.toString();
        } catch (NoSuchFileException e) {
            if (!Files.isDirectory(folder)) {
                throw e;
            }
            throw new Nack(
                    "consumer-error",
                    DeliveryError.Category.TRANSIENT,
                    "Another consumer has taken over the delivery.");
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    /** Uses a hard link, because a rename would replace a file that another program has just created. */
    private Path publish(Path temporary, Placeholder placeholder) throws IOException {
        String name = Names.accept(placeholder.subject());
        try {
            return Files.createLink(folder.resolve(name), temporary);
        } catch (FileAlreadyExistsException e) {
            String prefixed = placeholder.deliveryid() + "-" + name;
            Path unique = folder.resolve(
                    prefixed.getBytes(UTF_8).length > Names.MAX_BYTES
                            ? placeholder.deliveryid().toString()
                            : prefixed);
            // An earlier attempt may have saved this file already. Reuse it if its content is the same.
            return Files.exists(unique) && Files.mismatch(unique, temporary) < 0
                    ? unique
                    : Files.createLink(unique, temporary);
        }
    }

    private Path temporaryFile(Placeholder placeholder, int attempt) {
        return folder.resolve(".cloakroom-" + placeholder.deliveryid() + "." + attempt + ".part");
    }

    private static void sync(Path folder) throws IOException {
        try (FileChannel entries = FileChannel.open(folder, StandardOpenOption.READ)) {
            entries.force(true);
        }
    }
}
