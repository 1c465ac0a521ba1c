package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.sql.jdbc.JdbiFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A trigger deletes each decision that is written without a sync, as a crash of PostgreSQL could. */
class WhenAnUnsyncedDecisionIsLostTest {
    private final XaFixture rig = XaFixture.SHARED;
    private final List<Long> decisionsAtCommit = new ArrayList<>();

    @BeforeEach
    void loseUnsyncedDecisions() {
        rig.server.execute("""
                CREATE FUNCTION public.lose() RETURNS trigger LANGUAGE plpgsql AS
                    'BEGIN DELETE FROM cloakroom.transaction_log WHERE id = NEW.id; RETURN NULL; END'""");
        rig.server.execute("""
                CREATE TRIGGER lose AFTER INSERT ON cloakroom.transaction_log FOR EACH ROW
                WHEN (current_setting('synchronous_commit') = 'off') EXECUTE FUNCTION public.lose()""");
    }

    @AfterEach
    void cleanUp() {
        rig.server.execute("DROP FUNCTION public.lose CASCADE");
        rig.server.execute("DELETE FROM cloakroom.pause WHERE outlet = 'decided'");
    }

    @Test
    void theDecisionIsNotSyncedIfTheCatalogCommitsFirst() {
        rig.commit(() -> {
            changeCatalog();
            XaPhaseHook.enlistLast(Map.of("commit", this::countDecisions));
        });

        assertThat(decisionsAtCommit).containsExactly(0L);
    }

    @Test
    void itIsSyncedIfAnotherBranchCommitsFirstEvenIfThatJoinsLater() {
        rig.commit(() -> {
            changeCatalog();
            XaPhaseHook.enlist("commit", this::countDecisions);
        });

        assertThat(decisionsAtCommit).containsExactly(1L);
    }

    @Test
    void itIsWrittenAgainBeforeTheBrokerCommitsIfTheCatalogsCommitFails() {
        rig.commit(() -> {
            int backend = changeCatalog();
            XaPhaseHook.enlistLast(Map.of(
                    "prepare",
                    () -> rig.count("pg_terminate_backend(" + backend + ", 10000)"),
                    "commit",
                    this::countDecisions));
        });

        assertThat(decisionsAtCommit).containsExactly(1L);
        assertThat(rig.count("pg_prepared_xacts WHERE database = current_database()"))
                .isOne();
        await().atMost(Duration.ofSeconds(60)).until(() -> {
            rig.coordinator.recovery().scan();
            return rig.count("cloakroom.pause WHERE outlet = 'decided'") == 1;
        });
        // Recovery keeps the record, because it cannot reach the test's own branch.
        rig.server.execute("DELETE FROM cloakroom.transaction_log");
    }

    private void countDecisions() {
        decisionsAtCommit.add(rig.count("cloakroom.transaction_log"));
    }

    /** Returns the process id of the branch's connection. */
    private int changeCatalog() {
        return JdbiFactory.create(rig.enlisted)
                .withHandle(handle -> handle.select(
                                "INSERT INTO cloakroom.pause VALUES ('decided') RETURNING pg_backend_pid()")
                        .mapTo(Integer.class)
                        .one());
    }
}
