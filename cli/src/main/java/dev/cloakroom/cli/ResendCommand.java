package dev.cloakroom.cli;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "resend",
        footer = "  cloakroom resend 7c41e9a2 --outlet archive",
        description = "Delivers a message again. Its payload must still be staged.")
final class ResendCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(paramLabel = "ID", description = "The message's id, or a unique part of it.")
    private @Nullable IdArgument idArgument;

    @Option(
            names = "--outlet",
            paramLabel = "OUTLET",
            description = "Deliver only to this outlet, ignoring its filter."
                    + " Default: every outlet whose delivery is settled.")
    private @Nullable String outlet;

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect();
        UUID id = requireNonNull(idArgument).resolveMessage(cloakroom);
        Message message = outlet == null ? cloakroom.resend(id) : cloakroom.resend(id, outlet);
        node.print(message, resent -> Terminal.print(SelectionOptions.describeState(resent)));
        ConfiguredNamesLookup.pausedOutlets(cloakroom, message)
                .forEach(paused -> Terminal.error(ConfiguredNamesLookup.pauseNotice(message, paused)));
        if (outlet != null) {
            return Main.EXIT_OK;
        }
        List<String> outlets = cloakroom.names().outlets();
        int status = Main.EXIT_OK;
        for (Delivery delivery : message.deliveries()) {
            if (!outlets.contains(delivery.outlet()) && delivery.redirectedTo() == null) {
                Terminal.error("The message was not resent to outlet " + delivery.outlet()
                        + ", which is no longer in the configuration.");
                status = Main.EXIT_FAILED;
            } else if (delivery.state() == State.SUSPENDED) {
                Terminal.error("The message is suspended at outlet " + delivery.outlet()
                        + ". Retry it with: cloakroom retry " + id);
                status = Main.EXIT_FAILED;
            }
        }
        return status;
    }
}
