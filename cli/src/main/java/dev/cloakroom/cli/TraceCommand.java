package dev.cloakroom.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "trace",
        footer = "  cloakroom trace on",
        description = "Turns detailed tracing in the journal on or off for a running node.")
final class TraceCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(paramLabel = "on|off", description = "Whether to trace. A restart turns tracing off.")
    private String setting = "";

    @Override
    public Integer call() throws IOException {
        if (!setting.matches("(?i)on|off")) {
            throw new CommandException(Main.EXIT_USAGE, "Specify on or off.");
        }
        node.print(
                node.connect().journal().trace(setting.equalsIgnoreCase("on")),
                state -> Terminal.print("Tracing is "
                        + (state.tracing() ? "on. Follow it with: cloakroom tail --topic cloakroom.trace" : "off.")));
        return Main.EXIT_OK;
    }
}
