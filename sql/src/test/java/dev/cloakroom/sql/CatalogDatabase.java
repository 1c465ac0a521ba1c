package dev.cloakroom.sql;

import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.sql.jdbc.DayPartitions;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import javax.sql.DataSource;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.Uncheck;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Provides the module's one PostgreSQL, and empties the catalog before each test. A statement that requires a
 * transaction commits at once, unless it runs in {@link #commit} or {@link #rollBack}.
 */
public final class CatalogDatabase implements BeforeEachCallback {
    private static final EmbeddedPostgres POSTGRES = Uncheck.get(CatalogDatabase::start);
    private static final Connection PLAIN = connect();
    private static final Connection ENLISTED = connect();

    public static final Jdbi JDBI = JdbiFactory.create(PLAIN);
    public static final Catalog CATALOG = Catalog.open(alwaysReturning(PLAIN), alwaysReturning(ENLISTED), "node-a");

    static {
        try {
            Schema.migrate(dataSource());
            JDBI.useHandle(handle -> {
                new DayPartitions(handle, "cloakroom.event").create(LocalDate.EPOCH);
                handle.execute("INSERT INTO cloakroom.journal_day VALUES ('1970-01-01')");
            });
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        execute("""
                DELETE FROM cloakroom.message; DELETE FROM cloakroom.payload; DELETE FROM cloakroom.upload;
                DELETE FROM cloakroom.client_transaction; DELETE FROM cloakroom.transaction_log;
                DELETE FROM cloakroom.delivered_file; DELETE FROM cloakroom.node; DELETE FROM cloakroom.event""");
    }

    public static void execute(String sql, Object... arguments) {
        JDBI.useHandle(handle -> handle.execute(sql, arguments));
    }

    public static <T> List<T> select(Class<T> type, String sql, Object... arguments) {
        return JDBI.withHandle(
                handle -> handle.select(sql, arguments).mapTo(type).list());
    }

    /** Runs the work in the catalog's transaction, and commits it. */
    public static void commit(Runnable work) {
        JdbiFactory.create(ENLISTED).useTransaction(handle -> work.run());
    }

    /** Runs the work in the catalog's transaction, and rolls it back. */
    public static void rollBack(Runnable work) {
        JdbiFactory.create(ENLISTED).useTransaction(handle -> {
            work.run();
            handle.rollback();
        });
    }

    /** Opens the catalog on other connections, as a second node does. */
    public static Catalog otherNode() {
        return Catalog.open(dataSource(), dataSource(), "node-b");
    }

    /** Creates another database, without a schema. */
    public static DataSource createDatabase(String name) {
        execute("CREATE DATABASE " + name);
        PGSimpleDataSource source = dataSource();
        source.setDatabaseName(name);
        return source;
    }

    private static PGSimpleDataSource dataSource() {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(POSTGRES.url());
        source.setUser(EmbeddedPostgres.USER);
        source.setPassword(Uncheck.get(POSTGRES::password));
        // No test crashes the server. The timeout makes a test fail if it waits for a lock by mistake.
        source.setOptions("-c synchronous_commit=off -c lock_timeout=20s");
        return source;
    }

    private static Connection connect() {
        try {
            return dataSource().getConnection();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns a data source that hands out one connection and never closes it. */
    private static DataSource alwaysReturning(Connection connection) {
        ClassLoader loader = CatalogDatabase.class.getClassLoader();
        Object shared =
                Proxy.newProxyInstance(loader, new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    try {
                        return method.getName().equals("close") ? null : method.invoke(connection, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
        return (DataSource)
                Proxy.newProxyInstance(loader, new Class<?>[] {DataSource.class}, (proxy, method, arguments) -> shared);
    }

    private static EmbeddedPostgres start() throws IOException {
        Path home = Files.createTempDirectory(
                "cloakroom-test", PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx--x--x")));
        EmbeddedPostgres postgres = EmbeddedPostgres.start(home.resolve("postgres"), System.getenv());
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> Uncheck.run(() -> {
                    postgres.close();
                    PathUtils.deleteDirectory(home);
                })));
        return postgres;
    }
}
