package dev.cloakroom.cli;

import dev.cloakroom.protocol.Alert;
import dev.cloakroom.protocol.AlertList;
import dev.cloakroom.protocol.AlertTestResult;
import dev.cloakroom.protocol.ExpectedFileList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "alerts",
        footer = {"  cloakroom alerts", "  cloakroom alerts test ops"},
        description = "Lists the alerts that are firing, or tests a receiver.")
final class AlertsCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Override
    public Integer call() throws IOException {
        node.print(new AlertList(node.connect().alerts().firing()), list -> {
            if (list.items().isEmpty()) {
                Terminal.print("No alert is firing.");
            } else {
                print(list.items());
            }
        });
        return Main.EXIT_OK;
    }

    @Command(
            name = "test",
            footer = "  cloakroom alerts test ops",
            description = "Sends a sample alert to a receiver. Exits with 1 if that fails.")
    int test(
            @Mixin NodeOptions options,
            @Parameters(paramLabel = "NAME", description = "The receiver's name in the alerts section.") String name)
            throws IOException {
        AlertTestResult result = options.connect().alerts().test(name);
        options.print(
                result,
                same -> Terminal.print(
                        "Receiver " + name + (result.passed() ? " has passed. " : " has failed. ") + result.detail()));
        return result.passed() ? Main.EXIT_OK : Main.EXIT_FAILED;
    }

    @Command(
            name = "expected",
            footer = "  cloakroom alerts expected",
            description = "Lists the files that inboxes expect, as arrived, due or late.")
    void expected(@Mixin NodeOptions options) throws IOException {
        options.print(new ExpectedFileList(options.connect().alerts().expectedFiles()), list -> {
            List<List<String>> rows =
                    new ArrayList<>(List.of(List.of("INBOX", "NAME", "STATE", "DUE BY", "LAST ARRIVED")));
            list.items()
                    .forEach(file -> rows.add(List.of(
                            file.inbox(),
                            file.name(),
                            file.state(),
                            Terminal.time(file.dueAt()),
                            file.lastArrivedAt() == null ? "-" : Terminal.time(file.lastArrivedAt()))));
            Terminal.table(rows);
        });
    }

    static void print(List<Alert> alerts) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("ALERT", "FIRING FOR", "")));
        alerts.forEach(alert -> rows.add(List.of(alert.kind(), Terminal.age(alert.since()), alert.text())));
        Terminal.table(rows);
    }
}
