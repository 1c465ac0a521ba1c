package dev.cloakroom.clienttests;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.XAConnectionFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import org.messaginghub.pooled.jms.JmsPoolXAConnectionFactory;

/** A transaction manager whose log is in the build folder. */
final class Narayana {
    private Narayana() {}

    static jakarta.transaction.TransactionManager manager() {
        System.setProperty("CoreEnvironmentBean.nodeIdentifier", "test");
        System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", "target/narayana");
        System.setProperty("ObjectStoreEnvironmentBean.communicationStore.objectStoreDir", "target/narayana");
        return com.arjuna.ats.jta.TransactionManager.transactionManager();
    }

    /** Returns a pool that enlists its sessions in the thread's transaction. */
    static JmsPoolXAConnectionFactory pool(XAConnectionFactory broker) {
        JmsPoolXAConnectionFactory pool = new JmsPoolXAConnectionFactory();
        pool.setTransactionManager(manager());
        pool.setConnectionFactory(broker);
        return pool;
    }

    /** Like {@link #pool}, but shows only the plain JMS interfaces, as an application server's factory does. */
    static ConnectionFactory opaquePool(XAConnectionFactory broker) {
        return (ConnectionFactory) hide(pool(broker), ConnectionFactory.class);
    }

    private static Object hide(Object target, Class<?> type) {
        return Proxy.newProxyInstance(
                Narayana.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    try {
                        Object result = method.invoke(target, arguments);
                        return method.getName().matches("create(Connection|Session)")
                                ? hide(result, method.getReturnType())
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
