package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Tally;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "retry",
        footer = {"  cloakroom retry 7c41e9a2", "  cloakroom retry --all --outlet archive --code folder-missing"},
        description =
                "Retries suspended deliveries. With an ID, it also starts the next attempt of a pending delivery early, and routes a message that has no delivery."
                        + " Exits with 1 if anything still has no outlet.")
final class RetryCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Mixin
    private SelectionOptions selectionOptions = new SelectionOptions();

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect();
        return selectionOptions.isAll()
                ? retryAll(cloakroom)
                : selectionOptions.forEachMessage(cloakroom, id -> retry(cloakroom, id));
    }

    private int retry(Cloakroom cloakroom, UUID id) throws IOException {
        Message message = cloakroom.retry(id, selectionOptions.selection());
        node.print(
                message,
                unused -> Terminal.print(
                        selectionOptions.isDryRun()
                                ? id + " would be retried: " + message.name()
                                : SelectionOptions.describeState(message)));
        ConfiguredNamesLookup.pausedOutlets(cloakroom, message)
                .forEach(outlet -> Terminal.error(ConfiguredNamesLookup.pauseNotice(message, outlet)));
        List<String> outlets = cloakroom.names().outlets();
        List<String> removed = message.deliveries().stream()
                .filter(delivery -> delivery.state() == State.SUSPENDED && selectionOptions.includes(delivery))
                .map(Delivery::outlet)
                .filter(outlet -> !outlets.contains(outlet))
                .toList();
        removed.forEach(outlet -> Terminal.error(message.name() + " stays suspended at outlet " + outlet
                + ", which is no longer in the configuration."));
        return removed.isEmpty() ? Main.EXIT_OK : Main.EXIT_FAILED;
    }

    private int retryAll(Cloakroom cloakroom) throws IOException {
        Tally tally = cloakroom.retryAll(selectionOptions.selection());
        node.print(
                tally,
                unused -> Terminal.print((selectionOptions.isDryRun() ? "Would retry " : "Retried ")
                        + SelectionOptions.describe(tally.count(), tally.bytes()) + "."));
        if (tally.paused() > 0) {
            Terminal.error(Terminal.count(tally.paused(), "of them waits", "of them wait")
                    + " for a paused outlet to be resumed. See: cloakroom status");
        }
        if (tally.noOutlet() > 0) {
            throw new CommandException(
                    Main.EXIT_FAILED,
                    Terminal.count(tally.noOutlet(), "stays", "stay")
                            + " suspended with no outlet. Change a filter or restore the removed outlet, and retry."
                            + " See: cloakroom list --code no-outlet");
        }
        if (tally.count() == 0) {
            selectionOptions.explainNoMatch(cloakroom);
        }
        return Main.EXIT_OK;
    }
}
