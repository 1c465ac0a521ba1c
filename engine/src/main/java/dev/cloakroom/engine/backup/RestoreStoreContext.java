package dev.cloakroom.engine.backup;

import dev.cloakroom.engine.plugin.BasicPluginContext;
import dev.cloakroom.engine.store.DataFolderDisk;
import dev.cloakroom.routes.task.ManualScheduler;
import dev.cloakroom.routes.task.NodeWarnings;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.store.AtomicFolder;
import dev.cloakroom.spi.store.StoreContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;

/** The context of a store during a restore. No node is running, so nothing needs a transaction, and no background task runs. */
final class RestoreStoreContext extends BasicPluginContext implements StoreContext {
    private final DataSource database;
    private final Path dataFolder;
    private final List<PlainFolder> folders = new ArrayList<>();

    RestoreStoreContext(String store, DataSource database, Path dataFolder, Clock clock) {
        super(store, new Environment("restore", clock, new ManualScheduler(), new NodeWarnings()));
        this.database = database;
        this.dataFolder = dataFolder;
    }

    @Override
    public AtomicFolder folder(Path path) {
        PlainFolder folder = new PlainFolder(path);
        folders.add(folder);
        return folder;
    }

    @Override
    public DataSource unsyncedConnections() {
        return database;
    }

    @Override
    public DataSource transactionalConnections() {
        return database;
    }

    @Override
    public Path spoolFolder() throws IOException {
        return DataFolderDisk.spoolFolder(dataFolder);
    }

    /** Makes the renames in the store's folders durable. */
    void sync() throws IOException {
        for (PlainFolder folder : folders) {
            if (Files.isDirectory(folder.workFolder())) {
                DurableFiles.sync(folder.workFolder());
                DurableFiles.sync(folder.root());
            }
        }
    }

    /** Has the layout of a {@link TransactionalFolder}, but renames at once. */
    private record PlainFolder(Path root) implements AtomicFolder {
        @Override
        public Path workFolder() {
            return root.resolve(RelativePath.WORK_FOLDER);
        }

        @Override
        public void create() throws IOException {
            DurableFiles.createFolders(workFolder());
            if (Files.notExists(identityFile())) {
                DurableFiles.sync(Files.writeString(identityFile(), UUID.randomUUID() + "\n"));
            }
        }

        @Override
        public String identity() throws IOException {
            return Files.readString(identityFile()).strip();
        }

        @Override
        public void renameOnCommit(Path workFile, RelativePath name) throws IOException {
            Files.move(workFile, name.resolveIn(root), StandardCopyOption.ATOMIC_MOVE);
        }

        private Path identityFile() {
            return workFolder().resolve("id");
        }
    }
}
