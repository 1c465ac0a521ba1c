package dev.cloakroom.cli;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.ConfiguredNames;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "list",
        footer = "  cloakroom list --state suspended --outlet archive",
        description = "Lists messages, newest first.")
final class ListCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    private Query query = Query.all();
    private @Nullable String inbox;
    private @Nullable String outlet;

    @Option(names = "--state", paramLabel = "S", description = "pending, suspended, delivered, terminated or held.")
    void state(String word) {
        State state = State.of(word.toLowerCase(Locale.ROOT));
        if (state == State.UNKNOWN) {
            throw new ParameterException(
                    requireNonNull(command).commandLine(),
                    "--state must be pending, suspended, delivered, terminated or held.");
        }
        query = query.state(state);
    }

    @Spec
    private @Nullable CommandSpec command;

    @Option(names = "--inbox", paramLabel = "I", description = "Only those that came in here.")
    void inbox(String inbox) {
        this.inbox = inbox;
        query = query.inbox(inbox);
    }

    @Option(names = "--outlet", paramLabel = "O", description = "Only those owed to this outlet.")
    void outlet(String outlet) {
        this.outlet = outlet;
        query = query.outlet(outlet);
    }

    @Option(names = "--code", paramLabel = "C", description = "Only those with this error.")
    void code(String code) {
        query = query.code(code);
    }

    @Option(names = "--sender", paramLabel = "S", description = "Only those from this sender.")
    void sender(String sender) {
        query = query.sender(sender);
    }

    @Option(names = "--name", paramLabel = "N", description = "Only those of exactly this name.")
    void name(String name) {
        query = query.name(name);
    }

    @Option(names = "--limit", paramLabel = "N", description = "How many to list, up to 1000. Default: 100.")
    void limit(int limit) {
        query = query.limit(limit);
    }

    @Option(names = "--after", paramLabel = "CURSOR", description = "Go on where an earlier list ended.")
    void after(String cursor) {
        query = query.after(cursor);
    }

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect();
        MessagePage page = cloakroom.messages(query);
        if (page.items().isEmpty() && (inbox != null || outlet != null)) {
            checkNames(cloakroom);
        }
        node.print(page, ListCommand::print);
        return Main.DONE;
    }

    /** A misspelt name must not pass for one with no messages. A removed inbox or outlet may still have some. */
    private void checkNames(Cloakroom cloakroom) throws IOException {
        ConfiguredNames names = NodeNames.read(cloakroom).orElse(null);
        if (names == null) {
            Terminal.error("No message matches. This token cannot check that the inbox or outlet exists.");
            return;
        }
        if (inbox != null
                && !names.inboxes().contains(inbox)
                && hasNone(cloakroom, Query.all().inbox(inbox))) {
            throw unknown("inbox", inbox, names.inboxes());
        }
        if (outlet != null
                && !names.outlets().contains(outlet)
                && hasNone(cloakroom, Query.all().outlet(outlet))) {
            throw unknown("outlet", outlet, names.outlets());
        }
    }

    private static boolean hasNone(Cloakroom cloakroom, Query query) throws IOException {
        return cloakroom.messages(query.limit(1)).items().isEmpty();
    }

    private static Failure unknown(String kind, String name, List<String> known) {
        return new Failure(
                Main.FAILED,
                "There is no " + kind + " named " + Json.write(name) + ". The node has: " + String.join(", ", known)
                        + ".");
    }

    private static void print(MessagePage page) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("ID", "AGE", "INBOX", "STATE", "SIZE", "NAME"));
        for (Message message : page.items()) {
            rows.add(List.of(
                    message.id().toString(),
                    Terminal.age(message.receivedAt()),
                    message.inbox(),
                    message.state().toString(),
                    Terminal.size(message.size()),
                    message.name()));
        }
        Terminal.table(rows);
        if (page.next() != null) {
            Terminal.error("There are more. Add: --after " + page.next());
        }
    }
}
