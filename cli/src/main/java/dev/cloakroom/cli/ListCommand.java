package dev.cloakroom.cli;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.client.Query;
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
        query = query.inbox(inbox);
    }

    @Option(names = "--outlet", paramLabel = "O", description = "Only those owed to this outlet.")
    void outlet(String outlet) {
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
        node.print(node.connect().messages(query), ListCommand::print);
        return Main.DONE;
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
