package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.Tally;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "terminate",
        footer = {"  cloakroom terminate 7c41e9a2", "  cloakroom terminate --all --code http-410 --yes"},
        description =
                "Gives deliveries up. A payload that nothing else claims is deleted for good. By id, also ends pending deliveries, and, unless narrowed, frees a held or kept payload.")
final class TerminateCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Mixin
    private Targets targets = new Targets();

    @Option(names = "--yes", description = "Confirms --all.")
    private boolean confirmed;

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect();
        if (!targets.isAll()) {
            targets.requireSafeToDestroy();
            return targets.each(cloakroom, cloakroom::terminate, "terminated", node);
        }
        boolean acts = confirmed && !targets.isDryRun();
        Tally tally = cloakroom.terminateAll(
                acts ? targets.selection() : targets.selection().dryRun());
        node.print(
                tally,
                found -> Terminal.print((acts ? "Terminated " : "Would terminate ") + Targets.describe(found) + "."));
        if (!confirmed && !targets.isDryRun() && tally.count() > 0) {
            throw new Failure(
                    Main.WRONG_CALL,
                    "Nothing was done. Add --yes to give them up, and delete payloads that nothing else claims.");
        }
        return Main.DONE;
    }
}
