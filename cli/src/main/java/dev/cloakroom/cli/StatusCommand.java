package dev.cloakroom.cli;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Status;
import dev.cloakroom.protocol.WaitReason;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "status",
        footer = "  cloakroom status --json",
        description = "Shows store usage, pending and suspended deliveries, the nodes, and any alerts and warnings.")
final class StatusCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Override
    public Integer call() throws IOException {
        node.print(node.connect().status(), StatusCommand::print);
        return Main.EXIT_OK;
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
                new ArrayList<>(List.of(List.of("OUTLET", "PENDING", "SUSPENDED", "OLDEST PENDING", "")));
        status.outlets()
                .forEach((name, outlet) -> outlets.add(List.of(
                        name,
                        Long.toString(outlet.pending()),
                        Long.toString(outlet.suspended()),
                        age(outlet.oldestPendingSeconds()),
                        describeWaits(outlet))));
        Terminal.print("");
        Terminal.table(outlets);
        List<List<String>> nodes = new ArrayList<>(List.of(List.of("NODE", "UP FOR", "SILENT FOR", "CONFIGURATION")));
        status.nodes()
                .forEach(member -> nodes.add(List.of(
                        member.name(),
                        Terminal.age(member.startedAt()),
                        Terminal.age(member.seenAt()),
                        Objects.toString(member.configuration(), "-"))));
        Terminal.print("");
        Terminal.table(nodes);
        if (!status.suspended().isEmpty()) {
            printCauses(status.suspended());
        }
        if (!status.alerts().isEmpty()) {
            Terminal.print("");
            AlertsCommand.print(status.alerts());
        }
        if (!status.warnings().isEmpty()) {
            Terminal.print("");
            status.warnings().forEach(warning -> Terminal.print("Warning: " + warning));
        }
    }

    private static void printCauses(List<Status.Suspended> groups) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("SUSPENDED AT", "CODE", "COUNT", "SIZE")));
        groups.forEach(group -> rows.add(List.of(
                requireNonNullElse(group.outlet(), "-"),
                group.code(),
                Long.toString(group.count()),
                Terminal.size(group.bytes()))));
        Terminal.print("");
        Terminal.table(rows);
        Terminal.print("");
        Terminal.print("Find them with: cloakroom list --code CODE."
                + " Once the cause is fixed: cloakroom retry --all --code CODE");
        if (groups.stream().anyMatch(group -> group.code().equals("no-outlet"))) {
            Terminal.print("For no-outlet, first change the configuration: "
                    + "make a filter match them, or restore their outlet.");
        }
    }

    private static String describeWaits(Status.Backlog outlet) {
        List<String> parts = new ArrayList<>(outlet.paused() ? List.of("paused") : List.of());
        Map<String, Long> counts = new LinkedHashMap<>(outlet.waiting());
        if (outlet.waitingFor() != null && !outlet.paused()) {
            counts.putIfAbsent(outlet.waitingFor().toString(), 0L);
        }
        for (WaitReason reason : WaitReason.values()) {
            Long count = counts.get(reason.toString());
            if (count != null && reason != WaitReason.PAUSE) {
                parts.add(count + " waiting for "
                        + WaitText.of(reason, reason == outlet.waitingFor() ? outlet.waitingUntil() : null));
            }
        }
        return String.join("; ", parts);
    }

    private static String age(@Nullable Long seconds) {
        return seconds == null ? "-" : Terminal.duration(Duration.ofSeconds(seconds));
    }
}
