package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Tally;
import dev.cloakroom.protocol.TerminationPreview;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "terminate",
        footer = {"  cloakroom terminate 7c41e9a2", "  cloakroom terminate --all --code http-410"},
        description = "Terminates suspended deliveries. A payload with no other claim is permanently deleted."
                + " With an ID, it also terminates pending deliveries, and releases a held or kept payload"
                + " unless --outlet or --code is set.")
final class TerminateCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Mixin
    private SelectionOptions selectionOptions = new SelectionOptions();

    @Mixin
    private ConfirmationOptions confirmation = new ConfirmationOptions();

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect();
        if (selectionOptions.isAll()) {
            return terminateAll(cloakroom);
        }
        if (confirmation.code().isPresent() && selectionOptions.idCount() > 1) {
            throw new CommandException(Main.EXIT_USAGE, "A --confirm code is for one message, or for --all.");
        }
        selectionOptions.requireSafeToDestroy();
        return selectionOptions.forEachMessage(cloakroom, id -> terminate(cloakroom, id));
    }

    private int terminate(Cloakroom cloakroom, UUID id) throws IOException {
        Message message = cloakroom.terminate(id, selection());
        if (selectionOptions.isDryRun() && !node.json()) {
            TerminationPreview preview = cloakroom.previewTerminate(id, selectionOptions.filter());
            Terminal.print(id + " would be terminated: " + message.name() + ". " + describeDeletions(preview));
            Terminal.error("To do exactly this, replace --dry-run with: --confirm " + preview.confirmation());
        } else {
            node.print(message, unused -> Terminal.print(SelectionOptions.describeState(message)));
        }
        return Main.EXIT_OK;
    }

    private int terminateAll(Cloakroom cloakroom) throws IOException {
        if (confirmation.isGiven() && !selectionOptions.isDryRun()) {
            return terminateAll(cloakroom, selection());
        }
        TerminationPreview preview = cloakroom.previewTerminateAll(selectionOptions.filter());
        String effect = "Would terminate " + SelectionOptions.describe(preview.count(), preview.bytes()) + "."
                + (preview.count() == 0 ? "" : " " + describeDeletions(preview));
        if (preview.count() > 0 && !selectionOptions.isDryRun() && Terminal.isInteractive()) {
            ConfirmationOptions.ask(effect);
            return terminateAll(cloakroom, selectionOptions.filter().confirm(preview.confirmation()));
        }
        node.print(preview, unused -> Terminal.print(effect));
        if (preview.count() == 0) {
            selectionOptions.explainNoMatch(cloakroom);
            return Main.EXIT_OK;
        }
        Terminal.error("Nothing was done. To do exactly this, "
                + (selectionOptions.isDryRun() ? "replace --dry-run with" : "add") + ": --confirm "
                + preview.confirmation());
        return selectionOptions.isDryRun() ? Main.EXIT_OK : Main.EXIT_USAGE;
    }

    private int terminateAll(Cloakroom cloakroom, Selection selection) throws IOException {
        Tally tally = cloakroom.terminateAll(selection);
        node.print(
                tally,
                unused ->
                        Terminal.print("Terminated " + SelectionOptions.describe(tally.count(), tally.bytes()) + "."));
        if (tally.count() == 0) {
            selectionOptions.explainNoMatch(cloakroom);
        }
        return Main.EXIT_OK;
    }

    private Selection selection() {
        return confirmation.code().map(selectionOptions.selection()::confirm).orElseGet(selectionOptions::selection);
    }

    private static String describeDeletions(TerminationPreview preview) {
        String others =
                " Any other payload is deleted when its remaining deliveries and its inbox's keep time have ended.";
        return "This permanently deletes " + Terminal.count(preview.deletedPayloads(), "payload", "payloads") + " of "
                + Terminal.size(preview.deletedBytes()) + "."
                + (preview.deletedPayloads() < preview.count() ? others : "");
    }
}
