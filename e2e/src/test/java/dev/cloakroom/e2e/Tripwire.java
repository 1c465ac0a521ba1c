package dev.cloakroom.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** Runs inside a node, where Byteman calls it at each step of a commit. It halts the JVM at the one that a file names. */
public final class Tripwire {
    static final int STATUS = 99;

    private Tripwire() {}

    public static synchronized void pass(String step) throws IOException {
        Path wire = Path.of("tripwire");
        // Recovery reaches the branches of a table and of the catalog through either's link to their database.
        String place = (transaction() + " " + step)
                .replaceFirst("(folder|table) .*", "$1")
                .replaceFirst("(recovery .*)table", "$1database");
        if (Files.exists(wire) && Files.readString(wire).equals(place)) {
            Files.delete(wire);
            Runtime.getRuntime().halt(STATUS);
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
