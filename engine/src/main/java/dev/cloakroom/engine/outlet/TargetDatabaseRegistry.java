package dev.cloakroom.engine.outlet;

import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.store.DataFolderDisk;
import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.spi.outlet.XaDatabase;
import dev.cloakroom.staging.QuotaManager;
import dev.cloakroom.xa.ConnectionPools;
import dev.cloakroom.xa.EarlyPrepareXaResource;
import dev.cloakroom.xa.TargetDatabase;
import dev.cloakroom.xa.XaCoordinator;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The databases that outlets write to. Outlets with the same login share one instance, and so one recovery connection. */
public final class TargetDatabaseRegistry {
    private final ConnectionPools catalog;
    private final XaCoordinator coordinator;
    private final QuotaManager quotas;
    private final DataFolderDisk dataDisk;
    private final Map<Optional<DatabaseLogin>, SharedDatabase> byLogin = new HashMap<>();

    /** Limits the loads into the catalog's database, which must keep connections for the catalog. */
    private final Semaphore catalogLoads = new Semaphore(12, true);

    public TargetDatabaseRegistry(
            ConnectionPools catalog, XaCoordinator coordinator, QuotaManager quotas, DataFolderDisk dataDisk) {
        this.catalog = catalog;
        this.coordinator = coordinator;
        this.quotas = quotas;
        this.dataDisk = dataDisk;
    }

    /**
     * Returns the database for the login, or the catalog's database if the login is null. It is closed when the last
     * outlet that uses it is closed.
     */
    synchronized XaDatabase open(String outlet, @Nullable DatabaseLogin login, ShutdownStack shutdown) {
        Optional<DatabaseLogin> key = Optional.ofNullable(login);
        SharedDatabase shared = byLogin.computeIfAbsent(key, first -> {
            ConnectionPools pools =
                    login == null ? catalog : new ConnectionPools(login.url(), login.user(), login.password());
            return new SharedDatabase(new TargetDatabase(outlet, pools, coordinator), login == null);
        });
        shared.users++;
        shutdown.add(() -> release(key, shared));
        return shared;
    }

    private synchronized void release(Optional<DatabaseLogin> key, SharedDatabase shared) {
        if (--shared.users == 0) {
            byLogin.remove(key);
            shared.database.close();
        }
    }

    private final class SharedDatabase implements XaDatabase {
        private final TargetDatabase database;
        private final boolean isCatalog;
        private int users;

        SharedDatabase(TargetDatabase database, boolean isCatalog) {
            this.database = database;
            this.isCatalog = isCatalog;
        }

        @Override
        public Connection connect() throws SQLException {
            return database.connect();
        }

        @Override
        public Branch begin() throws SQLException {
            return new EarlyPrepareBranch(database.begin());
        }

        @Override
        public Closeable reserve(long bytes) throws IOException {
            if (!isCatalog) {
                return () -> {};
            }
            // Rows and their indexes need about twice the size of their text.
            Closeable disk = dataDisk.holdsDatabase()
                    ? quotas.reserveForCopy(dataDisk.folder(), 2 * bytes, OutputStream.nullOutputStream())
                    : () -> {};
            catalogLoads.acquireUninterruptibly();
            return () -> {
                catalogLoads.release();
                disk.close();
            };
        }
    }

    private record EarlyPrepareBranch(EarlyPrepareXaResource resource) implements XaDatabase.Branch {
        @Override
        public Connection connection() {
            return resource.connection();
        }

        @Override
        public void prepare() throws SQLException {
            resource.prepareEarly();
        }

        @Override
        public void discard() {
            resource.discard();
        }
    }
}
