package dev.cloakroom.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Halts the node's JVM at the commit step that the file {@code tripwire} names. Byteman calls it inside the node at
 * each step. Only this class file is copied to the node, so it must have no nested classes.
 */
public final class CrashTrigger {
    static final int STATUS = 99;

    /** A prefix for a step. With it, the process does not halt, but pauses until it gets SIGCONT. */
    static final String FREEZE = "freeze ";

    // These stack frames identify the kind of transaction that is committing.
    static final String RECOVERY = "dev.cloakroom.xa.Recovery.scan";
    static final String CLIENT_COMMIT = "dev.cloakroom.routes.receive.ClientTransactions.commit";
    static final String RECEIVE = "dev.cloakroom.routes.receive.ReceiveRoute.run";
    static final String RELEASE = "dev.cloakroom.routes.flow.WaitingDispatcher.dispatch";
    static final String REDIRECT = "dev.cloakroom.notifier.operator.OperatorService.redirect";
    static final String STEP = "dev.cloakroom.routes.receive.StepPipeline";

    private CrashTrigger() {}

    public static synchronized void pass(String step) throws IOException, InterruptedException {
        Path triggerFile = Path.of("tripwire");
        // A table and the catalog share a database, so recovery can reach their branches through either connection.
        String currentStep = (transaction() + " " + step)
                .replaceFirst("(folder|table) .*", "$1")
                .replaceFirst("(recovery .*)table", "$1database");
        String armed = Files.exists(triggerFile) ? Files.readString(triggerFile) : "";
        if (armed.equals(currentStep)) {
            Files.delete(triggerFile);
            Runtime.getRuntime().halt(STATUS);
        } else if (armed.equals(FREEZE + currentStep)) {
            Files.delete(triggerFile);
            new ProcessBuilder(
                            "sh", "-c", "kill -STOP " + ProcessHandle.current().pid())
                    .start()
                    .waitFor();
        }
    }

    private static String transaction() {
        String where = Thread.currentThread().getName() + Arrays.toString(new Throwable().getStackTrace());
        String[][] markers = {
            {RECOVERY, "recovery"},
            {CLIENT_COMMIT, "client"},
            {RECEIVE, "receive"},
            {RELEASE, "release"},
            {REDIRECT, "redirect"},
            // A JMS consumer's thread has the name of its queue.

            {"cloakroom.outlet", "send"},
            {"cloakroom.notifier", "notifier"},
            // A step runs on a worker thread.
            {STEP, "receive"}
        };
        return Stream.of(markers)
                .filter(marker -> where.contains(marker[0]))
                .map(marker -> marker[1])
                .findFirst()
                .orElse("other");
    }
}
