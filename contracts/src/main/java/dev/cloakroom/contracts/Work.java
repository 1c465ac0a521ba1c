package dev.cloakroom.contracts;

/** Code that a contract runs in a transaction, or on several threads. */
@FunctionalInterface
public interface Work {
    void run() throws Exception;
}
