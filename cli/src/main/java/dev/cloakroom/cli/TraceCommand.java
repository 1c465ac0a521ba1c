package dev.cloakroom.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "trace",
        footer = "  cloakroom trace on",
        description = "Has a running node journal its fine steps too, or stop that.")
final class TraceCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(paramLabel = "on|off", description = "A restart switches it off.")
    private String word = "";

    @Override
    public Integer call() throws IOException {
        if (!word.matches("(?i)on|off")) {
            throw new Failure(Main.WRONG_CALL, "Give on or off.");
        }
        node.print(
                node.connect().journal().trace(word.equalsIgnoreCase("on")),
                state -> Terminal.print("Tracing is "
                        + (state.tracing() ? "on. Follow it with: cloakroom tail --topic cloakroom.trace" : "off.")));
        return Main.DONE;
    }
}
