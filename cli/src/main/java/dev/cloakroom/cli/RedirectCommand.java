package dev.cloakroom.cli;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Tally;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "redirect",
        footer = {
            "  cloakroom redirect 7c41e9a2 --to fallback",
            "  cloakroom redirect --all --outlet bank --code http-410 --to fallback"
        },
        description = "Ends deliveries, and creates deliveries to another outlet in their place, ignoring its filter.")
final class RedirectCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Mixin
    private SelectionOptions selectionOptions = new SelectionOptions();

    @Option(
            names = "--to",
            paramLabel = "OUTLET",
            required = true,
            description = "The outlet that delivers them instead.")
    private @Nullable String target;

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect();
        String to = requireNonNull(target);
        return selectionOptions.isAll()
                ? redirectAll(cloakroom, to)
                : selectionOptions.forEachMessage(cloakroom, id -> redirect(cloakroom, id, to));
    }

    private int redirect(Cloakroom cloakroom, UUID id, String to) throws IOException {
        Message message = cloakroom.redirect(id, selectionOptions.selection(), to);
        node.print(
                message,
                unused -> Terminal.print(
                        selectionOptions.isDryRun()
                                ? id + " would be redirected: " + message.name()
                                : SelectionOptions.describeState(message)));
        ConfiguredNamesLookup.pausedOutlets(cloakroom, message)
                .forEach(outlet -> Terminal.error(ConfiguredNamesLookup.pauseNotice(message, outlet)));
        return Main.EXIT_OK;
    }

    private int redirectAll(Cloakroom cloakroom, String to) throws IOException {
        Tally tally = cloakroom.redirectAll(selectionOptions.selection(), to);
        node.print(
                tally,
                unused -> Terminal.print((selectionOptions.isDryRun() ? "Would redirect " : "Redirected ")
                        + SelectionOptions.describe(tally.count(), tally.bytes()) + " to outlet " + to + "."));
        if (tally.paused() > 0) {
            Terminal.error("Outlet " + to + " is paused. Resume it with: cloakroom resume " + to);
        }
        if (tally.count() == 0) {
            selectionOptions.explainNoMatch(cloakroom);
        }
        return Main.EXIT_OK;
    }
}
