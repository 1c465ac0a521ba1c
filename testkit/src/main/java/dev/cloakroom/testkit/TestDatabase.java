package dev.cloakroom.testkit;

import dev.cloakroom.postgres.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A new, empty database with prepared transactions enabled. All of them are on one PostgreSQL, which starts on first use
 * and stops with the JVM. Roles belong to the whole server, so give a new role a unique name.
 */
public final class TestDatabase implements AutoCloseable {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static @Nullable EmbeddedPostgres sharedServer;

    private final String serverUrl;
    private final String name;
    private final String password;

    private TestDatabase(String serverUrl, String name, String password) {
        this.serverUrl = serverUrl;
        this.name = name;
        this.password = password;
    }

    /** Creates a database. It throws no checked exception, so that it can initialize a field. */
    public static TestDatabase create() {
        try {
            EmbeddedPostgres server = server();
            TestDatabase database =
                    new TestDatabase(server.url(), "test_" + COUNT.incrementAndGet(), server.password());
            database.executeAt(server.url(), "CREATE DATABASE " + database.name);
            return database;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String name() {
        return name;
    }

    /** The JDBC URL, without the login. */
    public String url() {
        return serverUrl.substring(0, serverUrl.lastIndexOf('/') + 1) + name;
    }

    /** The name of a superuser. */
    public String user() {
        return EmbeddedPostgres.USER;
    }

    public String password() {
        return password;
    }

    /** Returns a source of unpooled connections. */
    public DataSource dataSource() {
        return dataSourceAt(url());
    }

    /** Runs statements that are separated by semicolons. */
    public void execute(String statements) {
        executeAt(url(), statements);
    }

    /** Returns the first column of each row, as text. */
    public List<String> query(String query) {
        try (Connection connection = dataSource().getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Simulates an outage of this database alone: it ends all sessions, and refuses new ones. */
    public void refuseConnections() {
        executeAt(serverUrl, "ALTER DATABASE " + name + " ALLOW_CONNECTIONS false");
        executeAt(
                serverUrl,
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '" + name + "'");
    }

    /** Ends an outage. */
    public void allowConnections() {
        executeAt(serverUrl, "ALTER DATABASE " + name + " ALLOW_CONNECTIONS true");
    }

    /** Drops the database, with its sessions and prepared transactions. A database that lasts as long as the JVM need not be closed. */
    @Override
    public void close() {
        allowConnections();
        query(
                        "SELECT 'ROLLBACK PREPARED ' || quote_literal(gid) FROM pg_prepared_xacts WHERE database = current_database()")
                .forEach(this::execute);
        executeAt(serverUrl, "DROP DATABASE " + name + " WITH (FORCE)");
    }

    private DataSource dataSourceAt(String url) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(url);
        source.setUser(user());
        source.setPassword(password);
        return source;
    }

    private void executeAt(String url, String statements) {
        try (Connection connection = dataSourceAt(url).getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(statements);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static synchronized EmbeddedPostgres server() throws IOException {
        if (sharedServer == null) {
            Path home = Files.createTempDirectory("cloakroom-test");
            EmbeddedPostgres server = EmbeddedPostgres.start(home, System.getenv());
            Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server, home)));
            sharedServer = server;
        }
        return sharedServer;
    }

    private static void stop(EmbeddedPostgres server, Path home) {
        try {
            server.close();
            PathUtils.deleteDirectory(home);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
