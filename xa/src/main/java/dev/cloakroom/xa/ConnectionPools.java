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

/** The connection pools for one PostgreSQL. Each kind of work has its own pool, so that none can starve another. */
public final class ConnectionPools implements AutoCloseable {
    /** The maximum number of open or prepared transactions on one node, not counting those left to recovery. */
    public static final int MAX_TRANSACTIONS = 16;

    static final String RESOURCE_NAME = "database";

    /**
     * Turns {@code synchronous_commit} on if the server's default is {@code off}, and keeps a stricter default. Lock
     * waits have a timeout because a dead node may hold the lock. JIT is off because compiling a query takes longer
     * than running any of ours.
     */
    static final String DURABLE_SESSION_SETTINGS = """
            SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
            SET lock_timeout = '10s';
            SET jit = off;
            SET idle_in_transaction_session_timeout = '5min'""";

    private final String url;
    private final @Nullable String user;
    private final @Nullable String password;
    private final List<AgroalDataSource> pools = new CopyOnWriteArrayList<>();

    public ConnectionPools(String url, @Nullable String user, @Nullable String password) {
        this.url = url;
        this.user = user;
        this.password = password;
    }

    /** Its hosts and ports, without the URL's parameters, which may hold a secret. */
    public String address() {
        return url.replaceFirst("^jdbc:postgresql:/*([^/?]*).*", "$1");
    }

    /** Opens a pool whose connections commit each statement durably, and ignore the thread's transaction. */
    public DataSource autoCommit(int size) throws SQLException {
        return open(size, DURABLE_SESSION_SETTINGS, pool -> {});
    }

    /** Returns unpooled connections with no limit on a statement's duration, for migrating a large catalog. */
    public DataSource withoutTimeout() {
        PostgresXaDataSource defaults = new PostgresXaDataSource();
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

    /** Opens a pool whose commits do not wait for the disk. Any later durable commit also makes them durable. */
    public DataSource unsynced(int size) throws SQLException {
        return open(size, "SET synchronous_commit = off", pool -> {});
    }

    /** Opens a pool whose connections join the thread's transaction. It provides none outside a transaction. */
    public DataSource enlisted(XaCoordinator coordinator) throws SQLException {
        coordinator.recovery().register("the database", this::connectForRecovery);
        NarayanaTransactionIntegration integration =
                new NarayanaTransactionIntegration(coordinator.jta(), coordinator.registry(), RESOURCE_NAME) {
                    @Override
                    public void associate(TransactionAware connection, XAResource resource) throws SQLException {
                        super.associate(connection, new CatalogXaResource(resource, coordinator));
                    }
                };
        return open(
                MAX_TRANSACTIONS,
                DURABLE_SESSION_SETTINGS,
                pool -> pool.transactionIntegration(integration).transactionRequirement(TransactionRequirement.STRICT));
    }

    @Override
    public void close() {
        pools.forEach(AgroalDataSource::close);
    }

    /** Whether the connection or the server was lost, so that the statement may or may not have taken effect. */
    static boolean isOutcomeUnknown(SQLException e) {
        String state = e.getSQLState();
        return state == null
                || state.startsWith("08")
                || state.startsWith("57P")
                || state.startsWith("58")
                || state.startsWith("XX");
    }

    private DataSource open(int size, String initialSql, Consumer<AgroalConnectionPoolConfigurationSupplier> customizer)
            throws SQLException {
        AgroalDataSourceConfigurationSupplier settings = new AgroalDataSourceConfigurationSupplier();
        AgroalConnectionPoolConfigurationSupplier pool = settings.connectionPoolConfiguration()
                .maxSize(size)
                .reapTimeout(Duration.ofMinutes(1))
                .acquisitionTimeout(Duration.ofSeconds(10))
                .connectionValidator(ConnectionValidator.defaultValidatorWithTimeout(5))
                .idleValidationTimeout(Duration.ofMillis(500))
                .exceptionSorter(ConnectionPools::isOutcomeUnknown);
        pool.connectionFactoryConfiguration(connections -> {
            connections
                    .connectionProviderClass(PostgresXaDataSource.class)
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
        customizer.accept(pool);
        AgroalDataSource opened = AgroalDataSource.from(settings);
        pools.add(opened);
        return opened;
    }

    /** Opens an unpooled connection. */
    XAConnection connect() throws SQLException {
        PostgresXaDataSource source = new PostgresXaDataSource();
        source.setLoginTimeout(10);
        source.setUrl(url);
        return source.getXAConnection(
                user == null ? source.getUser() : user, password == null ? source.getPassword() : password);
    }

    private Recovery.ResourceConnection connectForRecovery() throws SQLException {
        XAConnection connection = connect();
        return new Recovery.ResourceConnection(RESOURCE_NAME, connection.getXAResource(), connection::close);
    }
}
