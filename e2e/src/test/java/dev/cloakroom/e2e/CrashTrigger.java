package dev.cloakroom.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** Runs inside a node, where Byteman calls it at each step of a commit. It halts the JVM at the one that a file names. */
public final class CrashTrigger {
    static final int STATUS = 99;

    /** Before a step, it has the process stop there until it gets SIGCONT. */
    static final String FREEZE = "freeze ";

    private CrashTrigger() {}

    public static synchronized void pass(String step) throws IOException, InterruptedException {
        Path wire = Path.of("tripwire");
        // Recovery reaches the branches of a table and of the catalog through either's link to their database.
        String place = (transaction() + " " + step)
                .replaceFirst("(folder|table) .*", "$1")
                .replaceFirst("(recovery .*)table", "$1database");
        String armed = Files.exists(wire) ? Files.readString(wire) : "";
        if (armed.equals(place)) {
            Files.delete(wire);
            Runtime.getRuntime().halt(STATUS);
        } else if (armed.equals(FREEZE + place)) {
            Files.delete(wire);
            new ProcessBuilder(
                            "sh", "-c", "kill -STOP " + ProcessHandle.current().pid())
                    .start()
                    .waitFor();
        }
    }

    private static String transaction() {
        String where = Thread.currentThread().getName() + Arrays.toString(new Throwable().getStackTrace());
        String[][] signs = {
            {"Recovery.scan", "recovery"},
            {"ClientTransactions.commit", "client"},
            {"ReceiveRoute.run", "receive"},
            {"cloakroom.outlet", "send"},
            {"cloakroom.notifier", "notifier"}
        };
        return Stream.of(signs)
                .filter(sign -> where.contains(sign[0]))
                .map(sign -> sign[1])
                .findFirst()
                .orElse("other");
    }
}
