package dev.cloakroom.connectors.folder;

import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.contracts.TestOutletContext;
import dev.cloakroom.contracts.Work;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.spi.outlet.DestinationFolder;
import dev.cloakroom.spi.outlet.FolderUnavailableException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.PendingFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** A folder whose files are renamed when {@link #inTransaction} returns. It syncs nothing, and cannot recover. */
final class TestDestinationFolder implements DestinationFolder {
    static final String IDENTITY = "0f0e0d0c";

    volatile boolean isAvailable = true;

    private final Path root;
    private final Map<RelativePath, WorkFile> reserved = new ConcurrentHashMap<>();

    TestDestinationFolder(Path root) {
        this.root = root;
    }

    @Override
    public void requireWritable() throws IOException {
        Files.delete(Files.createTempFile(root, null, null));
    }

    Outlet newOutlet(IfExists ifExists, boolean handover, DeliveredFiles files) {
        return new FolderOutletDefinition(root, new FileNameTemplate("{name}", ZoneOffset.UTC), ifExists, handover)
                .open(new TestOutletContext() {
                    @Override
                    public DestinationFolder folder(Path path) {
                        return TestDestinationFolder.this;
                    }

                    @Override
                    public DeliveredFiles deliveredFiles() {
                        return files;
                    }
                });
    }

    void inTransaction(Work work) throws Exception {
        try {
            work.run();
            for (Map.Entry<RelativePath, WorkFile> entry : reserved.entrySet()) {
                if (entry.getValue().isOfThisThread()) {
                    Files.move(entry.getValue().path, entry.getKey().resolveIn(root), StandardCopyOption.ATOMIC_MOVE);
                }
            }
        } finally {
            reserved.values().removeIf(WorkFile::isOfThisThread);
        }
    }

    @Override
    public Path root() {
        return root;
    }

    @Override
    public String identity() {
        return IDENTITY;
    }

    @Override
    public void verify() throws IOException {
        if (!isAvailable) {
            throw new FolderUnavailableException("The folder is missing.");
        }
    }

    @Override
    public IOException explain(IOException failure) {
        return failure;
    }

    @Override
    public boolean contains(RelativePath name) {
        return Files.exists(name.resolveIn(root));
    }

    @Override
    public PendingFile newFile(long size) throws IOException {
        Path path = newWorkPath();
        return new WorkFile(path, Files.newOutputStream(path));
    }

    @Override
    public Optional<PendingFile> linkTo(Path existing) {
        try {
            return Optional.of(
                    new WorkFile(Files.createLink(newWorkPath(), existing), OutputStream.nullOutputStream()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private Path newWorkPath() {
        return root.resolve("." + UUID.randomUUID());
    }

    private final class WorkFile implements PendingFile {
        private final Thread thread = Thread.currentThread();
        private final Path path;
        private final OutputStream output;

        WorkFile(Path path, OutputStream output) {
            this.path = path;
            this.output = output;
        }

        boolean isOfThisThread() {
            return thread.equals(Thread.currentThread());
        }

        @Override
        public OutputStream output() {
            return output;
        }

        @Override
        public void sync() throws IOException {
            output.close();
        }

        @Override
        public boolean placeIfFree(RelativePath name, RelativePath fallback) {
            return !contains(name) && placeOver(name);
        }

        @Override
        public boolean placeOver(RelativePath name) {
            return reserved.putIfAbsent(name, this) == null;
        }

        @Override
        public void discard() throws IOException {
            reserved.values().remove(this);
            Files.deleteIfExists(path);
        }

        @Override
        public void close() throws IOException {
            output.close();
        }
    }
}
