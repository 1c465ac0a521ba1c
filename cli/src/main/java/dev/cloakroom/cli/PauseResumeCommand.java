package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.Valve;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The base class of the {@code pause} and {@code resume} commands. */
abstract class PauseResumeCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(paramLabel = "OUTLET", description = "The outlet's name.")
    private String outlet = "";

    abstract Valve execute(Cloakroom cloakroom, String outlet) throws IOException;

    @Override
    public Integer call() throws IOException {
        node.print(
                execute(node.connect(), outlet),
                valve ->
                        Terminal.print("Outlet " + valve.outlet() + (valve.paused() ? " is paused." : " is running.")));
        return Main.EXIT_OK;
    }

    @Command(
            name = "pause",
            footer = "  cloakroom pause archive",
            description = "Pauses an outlet, so that it starts no new attempts. It stays paused after a restart.")
    static final class Pause extends PauseResumeCommand {
        @Override
        Valve execute(Cloakroom cloakroom, String outlet) throws IOException {
            return cloakroom.pause(outlet);
        }
    }

    @Command(name = "resume", footer = "  cloakroom resume archive", description = "Resumes a paused outlet.")
    static final class Resume extends PauseResumeCommand {
        @Override
        Valve execute(Cloakroom cloakroom, String outlet) throws IOException {
            return cloakroom.resume(outlet);
        }
    }
}
