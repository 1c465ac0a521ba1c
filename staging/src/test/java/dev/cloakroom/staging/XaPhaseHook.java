package dev.cloakroom.staging;

import dev.cloakroom.contracts.Work;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import javax.transaction.xa.XAResource;

/** An empty XA branch that runs a test's code in one phase of a transaction, such as prepare or commit. */
final class XaPhaseHook {
    private XaPhaseHook() {}

    static void enlist(String phase, Work work) {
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
        XaFixture.SHARED.coordinator.enlistFirst("bystander", (XAResource)
                Proxy.newProxyInstance(XaPhaseHook.class.getClassLoader(), new Class<?>[] {XAResource.class}, handler));
    }
}
