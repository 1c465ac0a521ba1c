package dev.cloakroom.xa;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

class TransactionLogTest {
    /** A thread whose interrupt flag is set cannot sleep, and cannot get a connection from a pool. */
    @Test
    void anInterruptIsDeferredWhileADecisionInDoubtIsRetried() throws SQLException {
        List<Boolean> interruptedAtEachTry = new ArrayList<>();
        PreparedStatement statement = fake(PreparedStatement.class, (proxy, method, arguments) -> {
            if (!method.getName().equals("executeUpdate")) {
                return null;
            }
            interruptedAtEachTry.add(Thread.currentThread().isInterrupted());
            if (interruptedAtEachTry.size() == 1) {
                Thread.currentThread().interrupt();
                throw new SQLException("The connection was lost", "08006");
            }
            return 1;
        });
        Connection connection = fake(Connection.class, (proxy, method, arguments) -> statement);
        TransactionLog log = new TransactionLog(
                NodeInstanceId.ofThisProcess("test"),
                fake(DataSource.class, (proxy, method, arguments) -> connection),
                () -> {});

        log.write("id", new byte[1]);

        assertThat(Thread.interrupted())
                .as("the caller still gets its interrupt")
                .isTrue();
        assertThat(interruptedAtEachTry).containsExactly(false, false);
    }

    private static <T> T fake(Class<T> type, InvocationHandler handler) {
        return type.cast(
                Proxy.newProxyInstance(TransactionLogTest.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
