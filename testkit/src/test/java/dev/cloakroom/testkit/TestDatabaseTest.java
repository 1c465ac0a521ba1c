package dev.cloakroom.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class TestDatabaseTest {
    @Test
    void anOutageAffectsOnlyOneDatabase() throws SQLException {
        try (TestDatabase one = TestDatabase.create();
                TestDatabase other = TestDatabase.create();
                Connection session = one.dataSource().getConnection()) {
            one.execute("CREATE TABLE t AS SELECT 'kept'");

            one.refuseConnections();
            assertThat(session.isValid(5)).isFalse();
            assertThatThrownBy(() -> one.query("TABLE t")).hasCauseInstanceOf(SQLException.class);
            assertThat(other.query("SELECT to_regclass('t')")).containsOnlyNulls();

            one.allowConnections();
            assertThat(one.query("TABLE t")).containsExactly("kept");
        }
    }

    @Test
    void closingDropsADatabaseThatHasAPreparedTransaction() {
        try (TestDatabase observer = TestDatabase.create()) {
            TestDatabase database = TestDatabase.create();
            database.execute("BEGIN; CREATE TABLE t (); PREPARE TRANSACTION 'left over'");

            database.close();

            assertThat(observer.query("SELECT datname FROM pg_database"))
                    .contains(observer.name())
                    .doesNotContain(database.name());
        }
    }
}
