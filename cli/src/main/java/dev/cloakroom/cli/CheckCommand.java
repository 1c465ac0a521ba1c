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
        description = "Audits catalog, stores, queues and transaction log. Exits with 1 on a problem.")
final class CheckCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Option(names = "--deep", description = "Also read every payload, and compare its checksum.")
    private boolean deep;

    @Option(names = "--repair", description = "First rebuild from the catalog what the queues have lost.")
    private boolean repair;

    @Override
    public Integer call() throws IOException {
        CheckReport report =
                repair ? node.connect().repair(deep) : node.connect().check(deep);
        node.print(report, found -> {
            found.repairs().forEach(Terminal::print);
            found.problems().forEach(problem -> Terminal.print(problem.kind() + ": " + problem.detail()));
            if (found.ok()) {
                Terminal.print("No problems were found.");
            }
        });
        return report.ok() ? Main.DONE : Main.FAILED;
    }
}
