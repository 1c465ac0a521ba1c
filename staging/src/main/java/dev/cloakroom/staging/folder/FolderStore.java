package dev.cloakroom.staging.folder;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.store.AtomicFolder;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps each payload as one plain file, named by its id. */
public final class FolderStore implements PayloadStore {
    private static final String DRAFT = ".draft";
    private static final Pattern FILE_NAME =
            Pattern.compile("([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:\\.draft)?");

    private final AtomicFolder folder;
    private final String identity;

    private final int bufferSize;

    /**
     * Opens a store in a folder that already has its identity. From then on, the store rejects any other folder at that
     * path. A {@code bufferSize} of 0 turns buffering off.
     */
    public FolderStore(AtomicFolder folder, int bufferSize) throws IOException {
        this.bufferSize = bufferSize;
        this.folder = folder;
        this.identity = folder.identity();
    }

    @Override
    public String identity() throws IOException {
        try {
            if (folder.identity().equals(identity)) {
                return identity;
            }
        } catch (NoSuchFileException e) {
            // Reported below, with a message that names the likely cause.
        }
        throw new IOException(
                "The store's folder " + folder.root() + " is missing or has been replaced. Is it mounted?");
    }

    @Override
    public Draft draft(UUID id, long offset) throws IOException {
        identity();
        if (offset > 0) {
            requireDraft(id, size -> size >= offset);
        }
        FileChannel channel = FileChannel.open(draftFile(id), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            channel.truncate(offset).position(offset);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
        SyncedFile file = new SyncedFile(channel);
        OutputStream output = bufferSize == 0 ? file : new BufferedOutputStream(file, bufferSize);
        return new Draft() {
            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                output.write(bytes, from, length);
            }

            /** Unless {@code durably} is set, the file's directory entry is synced later, by prepare. */
            @Override
            public void finish(boolean durably) throws IOException {
                output.flush();
                if (durably) {
                    checkpoint().run();
                } else {
                    file.sync();
                }
            }

            @Override
            public Sync checkpoint() throws IOException {
                output.flush();
                return () -> {
                    file.sync();
                    DurableFiles.sync(folder.workFolder());
                    identity();
                };
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }

    @Override
    public void enlist(UUID id, long size) throws IOException {
        requireDraft(id, found -> found == size);
        folder.renameOnCommit(draftFile(id), RelativePath.of(id.toString()));
    }

    @Override
    public InputStream open(UUID id, long offset) throws IOException {
        FileChannel file = find(id).orElseThrow(() -> PayloadException.missing(id));
        return Channels.newInputStream(file.position(offset));
    }

    @Override
    public boolean holds(UUID id, long size) throws IOException {
        try (FileChannel file = find(id).orElse(null)) {
            return file != null && file.size() == size;
        }
    }

    @Override
    public Optional<Path> file(UUID id) {
        return Optional.of(payloadFile(id));
    }

    @Override
    public void delete(List<UUID> ids) throws IOException {
        for (UUID id : ids) {
            // The draft is deleted first. Otherwise recovery could rename it between the two deletions.
            Files.deleteIfExists(draftFile(id));
            Files.deleteIfExists(payloadFile(id));
        }
        DurableFiles.sync(folder.workFolder());
        DurableFiles.sync(folder.root());
        identity();
    }

    @Override
    @SuppressWarnings("StreamResourceLeak") // Closing the stream that is returned closes the listing.
    public Stream<UUID> ids() throws IOException {
        identity();
        return Stream.concat(DurableFiles.list(folder.workFolder(), "*" + DRAFT).stream(), Files.list(folder.root()))
                .map(file -> FILE_NAME.matcher(file.getFileName().toString()))
                .filter(Matcher::matches)
                .map(name -> UUID.fromString(name.group(1)));
    }

    /**
     * Tries the payload's name, the draft's name, and the payload's name again. The catalog's branch can commit before
     * the folder's, so the file may still be a draft, or be renamed during the search.
     */
    private Optional<FileChannel> find(UUID id) throws IOException {
        for (Path file : List.of(payloadFile(id), draftFile(id), payloadFile(id))) {
            try {
                return Optional.of(FileChannel.open(file, StandardOpenOption.READ));
            } catch (NoSuchFileException e) {
                identity();
            }
        }
        return Optional.empty();
    }

    private void requireDraft(UUID id, LongPredicate isExpectedSize) throws IOException {
        Optional<BasicFileAttributes> found = DurableFiles.attributes(draftFile(id));
        identity();
        if (!isExpectedSize.test(
                found.orElseThrow(() -> PayloadException.missing(id)).size())) {
            throw PayloadException.corrupt(id, "no longer has its recorded length");
        }
    }

    private Path payloadFile(UUID id) {
        return folder.root().resolve(id.toString());
    }

    private Path draftFile(UUID id) {
        return folder.workFolder().resolve(id + DRAFT);
    }
}
