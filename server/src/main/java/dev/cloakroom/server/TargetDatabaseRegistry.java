package dev.cloakroom.server;

import dev.cloakroom.server.config.Config;
import dev.cloakroom.xa.ConnectionPools;
import dev.cloakroom.xa.TargetDatabase;
import dev.cloakroom.xa.XaCoordinator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The databases of table outlets. Outlets with the same login share one instance, and so one recovery connection. */
final class TargetDatabaseRegistry {
    private final ConnectionPools catalog;
    private final XaCoordinator coordinator;
    private final Map<Optional<Config.Login>, Shared> byLogin = new HashMap<>();

    private static final class Shared {
        final TargetDatabase database;
        int users;

        Shared(TargetDatabase database) {
            this.database = database;
        }
    }

    TargetDatabaseRegistry(ConnectionPools catalog, XaCoordinator coordinator) {
        this.catalog = catalog;
        this.coordinator = coordinator;
    }

    /**
     * Returns the database for the login, or the catalog's database if the login is null. It is closed when the last
     * outlet that uses it is closed.
     */
    synchronized TargetDatabase open(String outlet, Config.@Nullable Login login, ShutdownStack shutdown) {
        Optional<Config.Login> key = Optional.ofNullable(login);
        Shared shared = byLogin.computeIfAbsent(
                key,
                first -> new Shared(new TargetDatabase(
                        outlet,
                        login == null ? catalog : new ConnectionPools(login.url(), login.user(), login.password()),
                        coordinator)));
        shared.users++;
        shutdown.add(() -> release(key, shared));
        return shared.database;
    }

    private synchronized void release(Optional<Config.Login> key, Shared shared) {
        if (--shared.users == 0) {
            byLogin.remove(key);
            shared.database.close();
        }
    }
}
