package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.protocol.WaitReason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that select the deliveries for {@code retry}, {@code redirect} and {@code terminate}. */
final class SelectionOptions {
    @Parameters(paramLabel = "ID", description = "A message's id, or a unique part of it.")
    private List<IdArgument> ids = new ArrayList<>();

    @Option(names = "--all", description = "Select every suspended delivery that matches the other options.")
    private boolean all;

    @Option(names = "--outlet", paramLabel = "OUTLET", description = "Only deliveries to this outlet.")
    private @Nullable String outlet;

    @Option(names = "--code", paramLabel = "CODE", description = "Only deliveries with this error code.")
    private @Nullable String code;

    @Option(names = "--dry-run", description = "Show what would be done, without changing anything.")
    private boolean dryRun;

    /** Acts on one message, prints the result, and returns the exit status. */
    interface Operation {
        int apply(UUID id) throws IOException;
    }

    boolean isAll() {
        if (all != ids.isEmpty()) {
            throw new CommandException(Main.EXIT_USAGE, "Specify either message ids or --all.");
        }
        return all;
    }

    void requireSafeToDestroy() {
        ids.forEach(IdArgument::requireSafeToDestroy);
    }

    boolean isDryRun() {
        return dryRun;
    }

    int idCount() {
        return ids.size();
    }

    /** Returns the selection by outlet and code, without the dry-run flag. */
    Selection filter() {
        Selection selection = outlet == null ? Selection.all() : Selection.all().outlet(outlet);
        return code == null ? selection : selection.code(code);
    }

    Selection selection() {
        return dryRun ? filter().dryRun() : filter();
    }

    boolean includes(Delivery delivery) {
        DeliveryError error = delivery.error();
        return (outlet == null || outlet.equals(delivery.outlet()))
                && (code == null || (error != null && code.equals(error.code())));
    }

    /** Explains why nothing matched, because a misspelled code looks the same as a problem that is already fixed. */
    void explainNoMatch(Cloakroom cloakroom) throws IOException {
        if (code == null) {
            return;
        }
        List<String> codes = cloakroom.status().suspended().stream()
                .filter(group -> outlet == null || outlet.equals(group.outlet()))
                .map(Status.Suspended::code)
                .distinct()
                .toList();
        if (!codes.isEmpty()) {
            Terminal.error("Nothing is suspended with the code " + code + ". The suspended deliveries have: "
                    + String.join(", ", codes) + ".");
        }
    }

    /** Applies the operation to each message, continuing if the node rejects one. Returns the exit status. */
    int forEachMessage(Cloakroom cloakroom, Operation operation) throws IOException {
        // Resolve all ids first, so that nothing is changed if one is ambiguous.
        Set<UUID> messages = new LinkedHashSet<>();
        for (IdArgument id : ids) {
            messages.add(id.resolveMessage(cloakroom));
        }
        int status = Main.EXIT_OK;
        for (UUID id : messages) {
            try {
                status = Math.max(status, operation.apply(id));
            } catch (ProblemException e) {
                status = Main.reportFailure(e);
            }
        }
        return status;
    }

    /** Describes the state of a message after an operation. */
    static String describeState(Message message) {
        String states = message.deliveries().isEmpty()
                ? message.state().toString()
                : message.deliveries().stream()
                        .map(delivery ->
                                (delivery.redirectedTo() == null ? delivery.state() + " at " : "redirected from ")
                                        + delivery.outlet()
                                        + describeWait(delivery))
                        .collect(Collectors.joining(", "));
        return message.id() + " is " + states + ", and its payload is " + (message.staged() ? "staged: " : "deleted: ")
                + message.name()
                + (message.error() == null ? "" : ". " + message.error().description());
    }

    /** A pause has a notice of its own. */
    private static String describeWait(Delivery delivery) {
        WaitReason reason = delivery.waitingFor();
        return reason == null || reason == WaitReason.PAUSE
                ? ""
                : " (waiting for " + WaitText.of(reason, delivery.waitingUntil()) + ")";
    }

    static String describe(long count, long bytes) {
        return Terminal.count(count, "suspended delivery", "suspended deliveries") + " of " + Terminal.size(bytes);
    }
}
