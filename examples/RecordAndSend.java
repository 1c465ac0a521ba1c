import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.arjuna.recovery.RecoveryModule;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.jta.recovery.arjunacore.JTANodeNameXAResourceOrphanFilter;
import com.arjuna.ats.internal.jta.recovery.arjunacore.JTATransactionLogXAResourceOrphanFilter;
import com.arjuna.ats.internal.jta.recovery.arjunacore.RecoveryXids;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.common.JTAEnvironmentBean;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.XaSession;
import jakarta.transaction.TransactionManager;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.List;
import java.util.UUID;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import org.postgresql.xa.PGXADataSource;

/**
 * Commits a row in the application's own PostgreSQL and an upload in one XA transaction. With a node running:
 *
 * <pre>java -cp cli/target/cloakroom.jar examples/RecordAndSend.java JDBC_URL http://127.0.0.1:8750 [FILE]</pre>
 *
 * <p>The database needs max_prepared_transactions above 0. Each run first recovers the transactions of a killed run
 * from Narayana's log in the folder narayana-log, so run only one at a time.
 */
class RecordAndSend {
    private static final String NAME = "record-and-send";

    public static void main(String[] arguments) throws Exception {
        PGXADataSource source = new PGXADataSource();
        source.setUrl(arguments[0]);
        XAConnection database = source.getXAConnection();
        Connection sql = database.getConnection();
        XaSession uploads = Cloakroom.at(URI.create(arguments[1])).xaSession();

        configureNarayana();
        recover(database.getXAResource(), uploads);
        sql.createStatement().execute("CREATE TABLE IF NOT EXISTS shipment (file text, message uuid)");

        if (arguments.length > 2) {
            TransactionManager manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
            // The default of 60 s is too short for a large file.
            manager.setTransactionTimeout(3_600);
            manager.begin();
            try (PreparedStatement insert = sql.prepareStatement("INSERT INTO shipment VALUES (?, ?)")) {
                manager.getTransaction().enlistResource(database.getXAResource());
                manager.getTransaction().enlistResource(uploads);
                UUID message = uploads.send("default", Parcel.of(Path.of(arguments[2])));
                insert.setString(1, arguments[2]);
                insert.setObject(2, message);
                insert.execute();
            } catch (Exception e) {
                manager.rollback();
                throw e;
            }
            manager.commit();
            System.out.println("The row and the message are committed.");
        }
    }

    /** An application server, Quarkus or a Spring Boot starter does this setup, and the recovery, for you. */
    private static void configureNarayana() throws Exception {
        arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier(NAME);
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        arjPropertyManager.getObjectStoreEnvironmentBean().setObjectStoreDir("narayana-log");
        for (String store : List.of("communicationStore", "stateStore")) {
            BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, store)
                    .setObjectStoreDir("narayana-log");
        }
        // A prepared branch is rolled back if it is this application's, and the log has no decision for it.
        JTAEnvironmentBean jta = jtaPropertyManager.getJTAEnvironmentBean();
        jta.setXaRecoveryNodes(List.of(NAME));
        jta.setXaResourceOrphanFilters(
                List.of(new JTATransactionLogXAResourceOrphanFilter(), new JTANodeNameXAResourceOrphanFilter()));
    }

    /** Nothing else of this application is running yet, so there is no need to wait between the passes. */
    private static void recover(XAResource... resources) {
        XARecoveryModule branches = new XARecoveryModule();
        branches.addXAResourceRecoveryHelper(new XAResourceRecoveryHelper() {
            @Override
            public boolean initialise(String unused) {
                return true;
            }

            @Override
            public XAResource[] getXAResources() {
                return resources;
            }
        });
        List<RecoveryModule> modules = List.of(new AtomicActionRecoveryModule(), branches);
        modules.forEach(RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT)::addModule);
        RecoveryXids.setSafetyIntervalMillis(0);
        modules.forEach(RecoveryModule::periodicWorkFirstPass);
        modules.forEach(RecoveryModule::periodicWorkSecondPass);
    }
}
