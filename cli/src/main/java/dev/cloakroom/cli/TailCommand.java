package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.EventQuery;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "tail",
        footer = {"  cloakroom tail --topic 'billing.*'", "  cloakroom tail --message 7c41e9a2"},
        description = "Prints new journal events until Ctrl-C. It reconnects if the node restarts.")
final class TailCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    private EventQuery query = EventQuery.all();

    @Option(names = "--topic", paramLabel = "PATTERN", description = "Only topics that match. A * matches any text.")
    void topic(String pattern) {
        query = query.topic(pattern);
    }

    @Option(
            names = "--message",
            paramLabel = "ID",
            description = "Only this message's events, including its earlier ones.")
    private @Nullable IdArgument message;

    @Option(names = "--all", description = "Start with the oldest retained event.")
    private boolean all;

    @Override
    public Integer call() throws IOException {
        Cloakroom cloakroom = node.connect();
        if (message != null) {
            query = query.message(message.resolveMessage(cloakroom));
        }
        cloakroom.withPatience(Duration.ofDays(365)).journal().tail(all ? query.fromStart() : query, event -> {
            node.print(event, found -> Terminal.print(found.toString()));
            return Terminal.isOutputWritable();
        });
        return Main.EXIT_OK;
    }
}
