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
        description =
                "Gives deliveries up. A payload that nothing else claims is deleted for good. By id, also ends pending deliveries, and, unless narrowed, frees a held or kept payload.")
final class TerminateCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Mixin
    private Targets targets = new Targets();

    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect();
        if (targets.isAll()) {
            return terminateAll(cloakroom);
        }
        if (confirmation.code().isPresent() && targets.idCount() > 1) {
            throw new Failure(Main.WRONG_CALL, "A --confirm code is for one message, or for --all.");
        }
        targets.requireSafeToDestroy();
        return targets.each(cloakroom, id -> terminate(cloakroom, id));
    }

    private int terminate(Cloakroom cloakroom, UUID id) throws IOException {
        Message message = cloakroom.terminate(id, selection());
        if (targets.isDryRun() && !node.json()) {
            TerminationPreview preview = cloakroom.previewTerminate(id, targets.filter());
            Terminal.print(id + " would be terminated: " + message.name() + ". " + deletions(preview));
            Terminal.error("To do exactly this, replace --dry-run with: --confirm " + preview.confirmation());
        } else {
            node.print(message, unused -> Terminal.print(Targets.standing(message)));
        }
        return Main.DONE;
    }

    private int terminateAll(Cloakroom cloakroom) throws IOException {
        if (confirmation.isGiven() && !targets.isDryRun()) {
            return terminateAll(cloakroom, selection());
        }
        TerminationPreview preview = cloakroom.previewTerminateAll(targets.filter());
        String effect = "Would terminate " + Targets.describe(preview.count(), preview.bytes()) + "."
                + (preview.count() == 0 ? "" : " " + deletions(preview));
        if (preview.count() > 0 && !targets.isDryRun() && Terminal.isInteractive()) {
            Confirmation.ask(effect);
            return terminateAll(cloakroom, targets.filter().confirm(preview.confirmation()));
        }
        node.print(preview, unused -> Terminal.print(effect));
        if (preview.count() == 0) {
            targets.explainNoMatch(cloakroom);
            return Main.DONE;
        }
        Terminal.error("Nothing was done. To do exactly this, "
                + (targets.isDryRun() ? "replace --dry-run with" : "add") + ": --confirm " + preview.confirmation());
        return targets.isDryRun() ? Main.DONE : Main.WRONG_CALL;
    }

    private int terminateAll(Cloakroom cloakroom, Selection selection) throws IOException {
        Tally tally = cloakroom.terminateAll(selection);
        node.print(
                tally, unused -> Terminal.print("Terminated " + Targets.describe(tally.count(), tally.bytes()) + "."));
        if (tally.count() == 0) {
            targets.explainNoMatch(cloakroom);
        }
        return Main.DONE;
    }

    private Selection selection() {
        return confirmation.code().map(targets.selection()::confirm).orElseGet(targets::selection);
    }

    private static String deletions(TerminationPreview preview) {
        String others = " Any other payload is deleted when its remaining deliveries and its inbox's keep have ended.";
        return "This deletes " + Terminal.count(preview.deletedPayloads(), "payload", "payloads") + " of "
                + Terminal.size(preview.deletedBytes()) + " for good."
                + (preview.deletedPayloads() < preview.count() ? others : "");
    }
}
