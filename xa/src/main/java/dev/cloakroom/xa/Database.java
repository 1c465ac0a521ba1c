package dev.cloakroom.xa;

import static java.util.Objects.requireNonNullElse;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.AgroalConnectionFactoryConfiguration.TransactionIsolation;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.ConnectionValidator;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.TransactionRequirement;
import io.agroal.api.configuration.supplier.AgroalConnectionPoolConfigurationSupplier;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.agroal.api.transaction.TransactionAware;
import io.agroal.narayana.NarayanaTransactionIntegration;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.sql.DataSource;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/** The pools of connections to one PostgreSQL. Each kind of work has its own, so that none can starve another. */
public final class Database implements AutoCloseable {
    /** The most transactions that one node has open or prepared at a time, apart from those left to recovery. */
    public static final int MAX_TRANSACTIONS = 16;

    static final String RESOURCE_NAME = "database";

    /**
     * A server's default of {@code off} is overruled; a stricter one stands. A lock may belong to a dead node. Compiling a
     * query takes longer than any of ours runs.
     */
    static final String DURABLE = """
            SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
            SET lock_timeout = '10s';
            SET jit = off;
            SET idle_in_transaction_session_timeout = '5min'""";

    private final String url;
    private final @Nullable String user;
    private final @Nullable String password;
    private final List<AgroalDataSource> pools = new CopyOnWriteArrayList<>();

    public Database(String url, @Nullable String user, @Nullable String password) {
        this.url = url;
        this.user = user;
        this.password = password;
    }

    /** Its hosts and ports, without the URL's parameters, which may hold a secret. */
    public String address() {
        return url.replaceFirst("^jdbc:postgresql:/*([^/?]*).*", "$1");
    }

    /** Connections that commit each statement durably, whatever transaction the thread is in. */
    public DataSource plain(int size) throws SQLException {
        return open(size, DURABLE, pool -> {});
    }

    /** Unpooled connections on which a statement may take any time, as a migration of a large catalog does. */
    public DataSource withoutTimeout() {
        StrictXaDataSource defaults = new StrictXaDataSource();
        defaults.setUrl(url);
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(defaults.getUrl());
        source.setUser(user == null ? defaults.getUser() : user);
        source.setPassword(password == null ? defaults.getPassword() : password);
        source.setLoginTimeout(10);
        source.setSocketTimeout(0);
        source.setOptions(requireNonNullElse(defaults.getOptions(), "") + " -c lock_timeout=10s");
        return source;
    }

    /** Connections whose commits do not wait for the disk. Any later durable commit covers them. */
    public DataSource unsynced(int size) throws SQLException {
        return open(size, "SET synchronous_commit = off", pool -> {});
    }

    /** Connections that join the thread's transaction, and cannot be had outside one. */
    public DataSource enlisted(Coordinator coordinator) throws SQLException {
        coordinator.recovery().register("the database", this::link);
        NarayanaTransactionIntegration integration =
                new NarayanaTransactionIntegration(coordinator.jta(), coordinator.registry(), RESOURCE_NAME) {
                    @Override
                    public void associate(TransactionAware connection, XAResource resource) throws SQLException {
                        super.associate(connection, new Branch(RESOURCE_NAME, resource));
                    }
                };
        return open(
                MAX_TRANSACTIONS,
                DURABLE,
                pool -> pool.transactionIntegration(integration).transactionRequirement(TransactionRequirement.STRICT));
    }

    @Override
    public void close() {
        pools.forEach(AgroalDataSource::close);
    }

    /** Whether the connection or the server was lost, so that the statement may or may not have taken effect. */
    static boolean leavesOutcomeOpen(SQLException e) {
        String state = e.getSQLState();
        return state == null
                || state.startsWith("08")
                || state.startsWith("57P")
                || state.startsWith("58")
                || state.startsWith("XX");
    }

    private DataSource open(int size, String initialSql, Consumer<AgroalConnectionPoolConfigurationSupplier> kind)
            throws SQLException {
        AgroalDataSourceConfigurationSupplier settings = new AgroalDataSourceConfigurationSupplier();
        AgroalConnectionPoolConfigurationSupplier pool = settings.connectionPoolConfiguration()
                .maxSize(size)
                .reapTimeout(Duration.ofMinutes(1))
                .acquisitionTimeout(Duration.ofSeconds(10))
                .connectionValidator(ConnectionValidator.defaultValidatorWithTimeout(5))
                .idleValidationTimeout(Duration.ofMillis(500))
                .exceptionSorter(Database::leavesOutcomeOpen);
        pool.connectionFactoryConfiguration(connections -> {
            connections
                    .connectionProviderClass(StrictXaDataSource.class)
                    .jdbcUrl(url)
                    .initialSql(initialSql)
                    .jdbcTransactionIsolation(TransactionIsolation.READ_COMMITTED);
            if (user != null) {
                connections.principal(new NamePrincipal(user));
            }
            if (password != null) {
                connections.credential(new SimplePassword(password));
            }
            return connections;
        });
        kind.accept(pool);
        AgroalDataSource opened = AgroalDataSource.from(settings);
        pools.add(opened);
        return opened;
    }

    /** A connection outside the pools. */
    XAConnection connect() throws SQLException {
        StrictXaDataSource source = new StrictXaDataSource();
        source.setLoginTimeout(10);
        source.setUrl(url);
        return source.getXAConnection(
                user == null ? source.getUser() : user, password == null ? source.getPassword() : password);
    }

    private Recovery.Link link() throws SQLException {
        XAConnection connection = connect();
        return new Recovery.Link(RESOURCE_NAME, connection.getXAResource(), connection::close);
    }
}
