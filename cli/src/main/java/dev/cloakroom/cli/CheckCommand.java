package dev.cloakroom.cli;

import dev.cloakroom.protocol.CheckReport;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        footer = "  cloakroom check --deep",
        description = "Checks that the catalog, stores, queues and transaction log are consistent."
                + " Exits with 1 if it finds a problem.")
final class CheckCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Option(names = "--deep", description = "Also read every payload and verify its checksum.")
    private boolean deep;

    @Option(names = "--repair", description = "First restore lost queue messages from the catalog.")
    private boolean repair;

    @Override
    public Integer call() throws IOException {
        CheckReport report =
                repair ? node.connect().repair(deep) : node.connect().check(deep);
        node.print(report, found -> {
            found.repairs().forEach(Terminal::print);
            found.keys().forEach(key -> Terminal.print(describe(key)));
            found.problems().forEach(problem -> Terminal.print(problem.kind() + ": " + problem.detail()));
            if (found.ok()) {
                Terminal.print("No problems were found.");
            }
        });
        return report.ok() ? Main.EXIT_OK : Main.EXIT_FAILED;
    }

    private static String describe(CheckReport.Key key) {
        String payloads = Terminal.count(key.payloads(), "payload", "payloads");
        if (key.id() == null) {
            return "Store " + key.store() + " has " + payloads + " from before its encryption was switched on.";
        }
        String subject = "Key " + key.id() + " of store " + key.store();
        if (key.primary()) {
            return subject + " is the primary key, and encrypts " + payloads + ".";
        }
        return subject
                + (key.payloads() > 0
                        ? " is still needed for " + payloads + "."
                        : " is no longer needed, except by older backups.");
    }
}
