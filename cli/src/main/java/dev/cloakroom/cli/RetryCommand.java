package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "retry",
        footer = {"  cloakroom retry 7c41e9a2", "  cloakroom retry --all --outlet archive --code folder-missing"},
        description =
                "Tries suspended deliveries again. By id, also brings a pending one's next attempt forward, and routes a message that has no delivery.")
final class RetryCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Mixin
    private Targets targets = new Targets();

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect();
        if (!targets.isAll()) {
            return targets.each(cloakroom, cloakroom::retry, "retried", node);
        }
        node.print(
                cloakroom.retryAll(targets.selection()),
                tally -> Terminal.print(
                        (targets.isDryRun() ? "Would retry " : "Retried ") + Targets.describe(tally) + "."));
        return Main.DONE;
    }
}
