package dev.cloakroom.staging;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import javax.transaction.xa.XAResource;

/** A branch that holds nothing, and lets a test act at one moment of a commit. */
final class Bystander {
    private Bystander() {}

    static void enlist(String moment, Rig.Work work) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().equals(moment)) {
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
