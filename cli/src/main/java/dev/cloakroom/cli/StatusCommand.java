package dev.cloakroom.cli;

import dev.cloakroom.protocol.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "status", description = "Shows what the stores hold and what the outlets owe.")
final class StatusCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Override
    public Integer call() throws IOException {
        node.print(node.connect().status(), StatusCommand::print);
        return Main.DONE;
    }

    private static void print(Status status) {
        List<List<String>> stores = new ArrayList<>(List.of(List.of("STORE", "PAYLOADS", "DRAFTS", "SIZE")));
        status.stores()
                .forEach((name, store) -> stores.add(List.of(
                        name,
                        Long.toString(store.payloads()),
                        Long.toString(store.drafts()),
                        Terminal.size(store.bytes()))));
        Terminal.table(stores);

        List<List<String>> outlets =
                new ArrayList<>(List.of(List.of("OUTLET", "PENDING", "SUSPENDED", "OLDEST PENDING")));
        status.outlets()
                .forEach((name, outlet) -> outlets.add(List.of(
                        name,
                        Long.toString(outlet.pending()),
                        Long.toString(outlet.suspended()),
                        age(outlet.oldestPendingSeconds()))));
        Terminal.print("");
        Terminal.table(outlets);
    }

    private static String age(@Nullable Long seconds) {
        return seconds == null
                ? "-"
                : Duration.ofSeconds(seconds)
                        .toString()
                        .substring("PT".length())
                        .toLowerCase(Locale.ROOT);
    }
}
