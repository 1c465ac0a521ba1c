package dev.cloakroom.staging;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import javax.transaction.xa.XAResource;

/** An empty XA branch that runs a test's code in one phase of a transaction, such as prepare or commit. */
final class Bystander {
    private Bystander() {}

    static void enlist(String phase, Rig.Work work) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().equals(phase)) {
                work.run();
            }
            return switch (method.getName()) {
                case "prepare", "getTransactionTimeout", "hashCode" -> 0;
                case "isSameRM", "setTransactionTimeout", "equals" -> false;
                default -> null;
            };
        };
        Rig.SHARED.coordinator.enlistFirst("bystander", (XAResource)
                Proxy.newProxyInstance(Bystander.class.getClassLoader(), new Class<?>[] {XAResource.class}, handler));
    }
}
