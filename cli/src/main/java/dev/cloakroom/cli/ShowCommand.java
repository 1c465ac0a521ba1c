package dev.cloakroom.cli;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        footer = "  cloakroom show 7c41e9a2",
        description = "Shows a message, its deliveries and its history.")
final class ShowCommand implements Callable<Integer> {
    private static final int MAX_CHILDREN = 20;

    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(paramLabel = "ID", description = "The message's id, or a unique part of it.")
    private @Nullable IdArgument idArgument;

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect();
        UUID id = requireNonNull(idArgument).resolveMessage(cloakroom);
        Message message = cloakroom.message(id);
        List<String> paused = node.json() ? List.of() : ConfiguredNamesLookup.pausedOutlets(cloakroom, message);
        node.print(message, unused -> print(message, paused));
        if (!node.json()) {
            printChildren(cloakroom.messages(Query.all().parent(id).limit(MAX_CHILDREN)));
            print(cloakroom.journal().history(id));
        }
        return Main.EXIT_OK;
    }

    private static void printChildren(MessagePage children) {
        if (!children.items().isEmpty()) {
            Terminal.print("");
            List<List<String>> rows = new ArrayList<>(List.of(List.of("CHILD", "STATE", "NAME")));
            children.items()
                    .forEach(child -> rows.add(
                            List.of(child.id().toString(), child.state().toString(), child.name())));
            Terminal.table(rows);
        }
        if (children.next() != null) {
            Terminal.print("There are more. See: cloakroom list --parent "
                    + children.items().get(0).parent());
        }
    }

    private static String oneLine(String text) {
        return text.replaceAll("\\s+", " ").strip();
    }

    private static void print(List<Event> history) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("TIME", "WHERE", "STEP", "TOOK", "")));
        for (Event event : history) {
            // Identify the node's own steps by topic, because an application can set every other field freely.
            boolean isStep = event.topic().equals("cloakroom.message");
            rows.add(List.of(
                    Terminal.time(event.time()),
                    isStep ? event.host() : event.host() + "/" + event.process(),
                    isStep
                            ? String.valueOf(event.step())
                            : "(" + event.level() + (event.step() == null ? "" : " " + event.step()) + ")",
                    event.durationMs() == null ? "" : event.durationMs() + " ms",
                    (event.code() == null ? "" : event.code() + ": ")
                            + oneLine(event.text())
                            + (event.counts().isEmpty() ? "" : " " + event.counts())));
            if (event.answer() != null && !event.text().contains(oneLine(event.answer()))) {
                rows.add(List.of("", "", "", "", "Answer: " + oneLine(event.answer())));
            }
        }
        Terminal.print("");
        Terminal.table(rows);
    }

    private static void print(Message message, List<String> pausedOutlets) {
        List<List<String>> rows = new ArrayList<>();
        BiConsumer<String, @Nullable Object> add = (label, value) -> {
            if (value != null) {
                rows.add(List.of(
                        label,
                        value instanceof DeliveryError error
                                ? error.code() + " (" + error.category() + "): " + error.description()
                                : value.toString()));
            }
        };
        add.accept("id", message.id());
        add.accept("name", message.name());
        add.accept("state", message.state());
        add.accept("error", message.error());
        add.accept("inbox", message.inbox());
        add.accept("sender", message.sender());
        add.accept("parent", message.parent());
        add.accept("batch", message.batch().equals(message.id()) ? null : message.batch());
        add.accept("received", Terminal.time(message.receivedAt()));
        add.accept("size", Terminal.size(message.size()) + " (" + message.size() + " bytes)");
        add.accept("type", message.contentType());
        add.accept("sha256", message.sha256());
        add.accept("crc32c", message.crc32c());
        add.accept("payload", message.staged() ? "staged" : "deleted");
        message.properties().forEach((key, value) -> add.accept("property", key + "=" + value));
        for (Delivery delivery : message.deliveries()) {
            add.accept(
                    "outlet " + delivery.outlet(),
                    (delivery.redirectedTo() == null ? delivery.state() : "redirected to " + delivery.redirectedTo())
                            + (pausedOutlets.contains(delivery.outlet()) ? " (the outlet is paused)" : ""));

            add.accept(
                    "  waiting for",
                    delivery.waitingFor() == null ? null : WaitText.of(delivery.waitingFor(), delivery.waitingUntil()));
            add.accept("  blocked by", delivery.blockedBy());
            add.accept("  attempts", delivery.attempts());
            add.accept("  last error", delivery.error());
            add.accept(
                    "  answer",
                    delivery.answer() == null || delivery.error() != null ? null : oneLine(delivery.answer()));
            add.accept(
                    "  next attempt",
                    delivery.nextAttemptAt() == null ? null : Terminal.time(delivery.nextAttemptAt()));
        }
        Terminal.table(rows);
    }
}
