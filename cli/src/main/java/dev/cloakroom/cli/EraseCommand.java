package dev.cloakroom.cli;

import dev.cloakroom.protocol.Erasure;
import dev.cloakroom.protocol.ErasureRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "erase",
        footer = {
            "  cloakroom erase --sender acme --dry-run",
            "  cloakroom erase --sender acme --property customer=4711 --yes"
        },
        description =
                "Deletes the payloads of the matching messages, even undelivered ones, and removes their names, properties and journal texts. Needs admin.")
final class EraseCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Option(names = "--sender", paramLabel = "SENDER", description = "Only messages from exactly this sender.")
    private @Nullable String sender;

    @Option(
            names = {"-p", "--property"},
            paramLabel = "KEY=VALUE",
            description = "Only messages whose property has exactly this value.")
    private List<String> properties = new ArrayList<>();

    @Option(names = "--dry-run", description = "Only count what would be erased.")
    private boolean dryRun;

    @Option(names = "--yes", description = "Erase. This cannot be undone.")
    private boolean yes;

    @Override
    public Integer call() throws IOException {
        if (sender == null ? properties.isEmpty() : sender.isEmpty()) {
            throw new CommandException(Main.EXIT_USAGE, "Specify --sender or --property. A sender cannot be empty.");
        }
        Erasure result = node.connect().admin().erase(new ErasureRequest(sender, parseProperties(), dryRun || !yes));
        node.print(result, EraseCommand::print);
        if (!yes && !dryRun) {
            throw new CommandException(Main.EXIT_USAGE, "Nothing was erased. To erase these messages, add --yes.");
        }
        if (!dryRun && result.messages() + result.uploads() + result.events() + result.skipped() == 0) {
            throw new CommandException(
                    Main.EXIT_FAILED,
                    "Nothing matches. A sender and a property's value must match exactly, including their case.");
        }
        return result.skipped() + result.undeletedPayloads() == 0 || dryRun ? Main.EXIT_OK : Main.EXIT_FAILED;
    }

    private Map<String, String> parseProperties() {
        Map<String, String> parsed = new TreeMap<>();
        for (String property : properties) {
            String[] parts = property.split("=", 2);
            if (parts.length < 2 || parts[0].isEmpty() || parsed.put(parts[0], parts[1]) != null) {
                throw new CommandException(Main.EXIT_USAGE, "--property must be KEY=VALUE, with each key only once.");
            }
        }
        return parsed;
    }

    private static void print(Erasure result) {
        Terminal.print((result.dryRun() ? "Would erase " : "Erased ")
                + Terminal.count(result.messages(), "message", "messages") + ": "
                + Terminal.count(result.payloads(), "payload", "payloads") + " (" + Terminal.size(result.bytes())
                + "), "
                + Terminal.count(result.deliveries(), "unsettled delivery", "unsettled deliveries") + ", "
                + Terminal.count(result.uploads(), "unfinished upload", "unfinished uploads") + ", and the text of "
                + Terminal.count(result.events(), "event", "events") + ".");
        if (result.undeletedPayloads() > 0) {
            Terminal.print(
                    "Payloads that are not deleted yet: " + result.undeletedPayloads()
                            + ". The node deletes them when the running backup or upload has ended, or their store works again. A killed backup ends after ten minutes.");
        }
        if (result.skipped() > 0) {
            Terminal.print("Messages and uploads that are in a client's transaction, and are left alone: "
                    + result.skipped() + ". Settle that with cloakroom transactions, and erase again.");
        }
        Terminal.print("An erasure cannot reach:");
        result.notReached().forEach(place -> Terminal.print("- " + place));
    }
}
