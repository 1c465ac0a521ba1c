package dev.cloakroom.junit;

import java.io.IOException;
import java.io.OutputStream;

/** Runs the node, and stops it and its PostgreSQL if the tests' JVM dies. It is copied to the node's class path. */
public final class NodeMain {
    private NodeMain() {}

    /** Passes the arguments to the {@code cloakroom} command. */
    public static void main(String[] arguments) throws ReflectiveOperationException {
        Thread watcher = new Thread(NodeMain::exitWithParent, "parent process");
        watcher.setDaemon(true);
        watcher.start();
        Class.forName("dev.cloakroom.cli.Main")
                .getMethod("main", String[].class)
                .invoke(null, (Object) arguments);
    }

    private static void exitWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            // Standard input has ended in either case.
        }
        System.exit(0);
    }
}
