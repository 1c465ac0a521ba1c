package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.ReferenceClient;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.ReferencePage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "references",
        footer = {"  cloakroom references", "  cloakroom references terminate 5d20b7f1"},
        description =
                "Lists the JMS messages that keep a payload, although it is unknown whether their broker has them."
                        + " Also keeps or terminates one of these references.")
final class ReferencesCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "keep|terminate",
            description =
                    "keep if the broker has the message, or terminate if it does not. Terminating a payload's last reference deletes the payload.")
    private @Nullable String action;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "ID",
            description = "The reference's id, or a unique part of it.")
    private @Nullable IdArgument id;

    @Option(names = "--all", description = "Also list the references whose messages wait for a consumer.")
    private boolean all;

    @Mixin
    private ConfirmationOptions confirmation = new ConfirmationOptions();

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect().withPatience(Duration.ZERO);
        ReferenceClient references = cloakroom.references();
        if (action == null) {
            node.print(new ReferencePage(references.list(!all), null), ReferencesCommand::print);
            return Main.EXIT_OK;
        }
        if (id == null || !List.of("keep", "terminate").contains(action)) {
            throw new CommandException(Main.EXIT_USAGE, "Specify keep ID, terminate ID, or no arguments for a list.");
        }
        id.requireSafeToDestroy();
        Reference current = references.find(id.resolveReference(cloakroom));
        boolean isKeep = action.equals("keep");
        if (!isKeep && current.state().isOpen() && !confirmation.isGiven() && Terminal.isInteractive()) {
            ConfirmationOptions.ask("This ends a reference that is " + current.state() + " on " + current.destination()
                    + ". Its payload of " + Terminal.size(current.size())
                    + " is deleted, unless another reference keeps it.");
        }
        String code = confirmation.code().orElseGet(current::confirmation);
        node.print(
                isKeep ? references.keep(current.id(), code) : references.terminate(current.id(), code),
                changed -> Terminal.print("Reference " + changed.id() + " is " + changed.state() + "."));
        return Main.EXIT_OK;
    }

    private static void print(ReferencePage page) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("ID", "AGE", "STATE", "SIZE", "MESSAGE", "CONFIRM", "DESTINATION")));
        for (Reference reference : page.items()) {
            rows.add(List.of(
                    reference.id().toString(),
                    Terminal.age(reference.changedAt()),
                    reference.state().toString(),
                    Terminal.size(reference.size()),
                    reference.messageId().toString(),
                    reference.confirmation(),
                    reference.destination()));
        }
        Terminal.table(rows);
    }
}
