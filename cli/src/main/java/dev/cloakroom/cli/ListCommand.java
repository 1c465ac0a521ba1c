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
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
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

    @Option(
            names = "--state",
            paramLabel = "STATE",
            description = "Only messages in this state: pending, suspended, delivered, terminated or held.")
    void state(String value) {
        State state = State.of(value.toLowerCase(Locale.ROOT));
        if (state == State.UNKNOWN) {
            throw new ParameterException(
                    requireNonNull(command).commandLine(),
                    "--state must be pending, suspended, delivered, terminated or held.");
        }
        query = query.state(state);
    }

    @Spec
    private @Nullable CommandSpec command;

    @Option(
            names = "--batch",
            paramLabel = "ID",
            description = "Only messages that were committed together under this id, such as the files of one archive.")
    void batch(UUID batch) {
        query = query.batch(batch);
    }

    @Option(names = "--parent", paramLabel = "ID", description = "Only messages that were made from this one.")
    private @Nullable IdArgument parent;

    @Option(
            names = {"-p", "--property"},
            paramLabel = "KEY=VALUE",
            description =
                    "Only messages whose property has exactly this value. Without KEY=, any property may have it.")
    private List<String> properties = new ArrayList<>();

    @Option(names = "--inbox", paramLabel = "INBOX", description = "Only messages that this inbox received.")
    void inbox(String inbox) {
        this.inbox = inbox;
        query = query.inbox(inbox);
    }

    @Option(names = "--outlet", paramLabel = "OUTLET", description = "Only messages with a delivery to this outlet.")
    void outlet(String outlet) {
        this.outlet = outlet;
        query = query.outlet(outlet);
    }

    @Option(names = "--code", paramLabel = "CODE", description = "Only messages with this error code.")
    void code(String code) {
        query = query.code(code);
    }

    @Option(names = "--sender", paramLabel = "SENDER", description = "Only messages from this sender.")
    void sender(String sender) {
        query = query.sender(sender);
    }

    @Option(names = "--name", paramLabel = "NAME", description = "Only messages with exactly this name.")
    void name(String name) {
        query = query.name(name);
    }

    @Option(names = "--limit", paramLabel = "N", description = "The page size, up to 1000. Default: 100.")
    void limit(int limit) {
        query = query.limit(limit);
    }

    @Option(
            names = "--after",
            paramLabel = "CURSOR",
            description = "Continue from the cursor that the previous page printed.")
    void after(String cursor) {
        query = query.after(cursor);
    }

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect();
        Set<String> keys = new HashSet<>();
        for (String property : properties) {
            String[] parts = property.split("=", 2);
            String key = parts.length == 1 ? "" : parts[0].strip();
            if (!keys.add(key.toLowerCase(Locale.ROOT))) {
                throw new CommandException(
                        Main.EXIT_USAGE, "--property can be given once for each key, and once without a key.");
            }
            query = key.isEmpty() ? query.propertyValue(parts[parts.length - 1]) : query.property(key, parts[1]);
        }
        MessagePage page = cloakroom.messages(parent == null ? query : query.parent(parent.resolveMessage(cloakroom)));
        if (page.items().isEmpty() && (inbox != null || outlet != null)) {
            checkNames(cloakroom);
        }
        node.print(page, ListCommand::print);
        return Main.EXIT_OK;
    }

    /**
     * Fails if the inbox or outlet does not exist, so that a typo does not look like an empty result. A removed inbox
     * or outlet is accepted if it still has messages.
     */
    private void checkNames(Cloakroom cloakroom) throws IOException {
        ConfiguredNames names = ConfiguredNamesLookup.read(cloakroom).orElse(null);
        if (names == null) {
            Terminal.error("No message matches. This token cannot check that the inbox or outlet exists.");
            return;
        }
        if (inbox != null
                && !names.inboxes().contains(inbox)
                && hasNoMessages(cloakroom, Query.all().inbox(inbox))) {
            throw unknownName("inbox", inbox, names.inboxes());
        }
        if (outlet != null
                && !names.outlets().contains(outlet)
                && hasNoMessages(cloakroom, Query.all().outlet(outlet))) {
            throw unknownName("outlet", outlet, names.outlets());
        }
    }

    private static boolean hasNoMessages(Cloakroom cloakroom, Query query) throws IOException {
        return cloakroom.messages(query.limit(1)).items().isEmpty();
    }

    private static CommandException unknownName(String kind, String name, List<String> known) {
        return new CommandException(
                Main.EXIT_FAILED,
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
            Terminal.error("There are more messages. For the next page, add: --after " + page.next());
        }
    }
}
