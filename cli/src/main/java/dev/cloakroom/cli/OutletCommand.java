package dev.cloakroom.cli;

import dev.cloakroom.protocol.OutletTestResult;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "outlet", footer = "  cloakroom outlet test bank", description = "Tests an outlet.")
final class OutletCommand {
    @Command(
            name = "test",
            footer = "  cloakroom outlet test bank",
            description =
                    "Checks an outlet's connection, login and write access, without delivering anything. Exits with 1 if that fails.")
    int test(
            @Mixin NodeOptions node,
            @Parameters(paramLabel = "OUTLET", description = "The outlet's name.") String outlet)
            throws IOException {
        OutletTestResult result = node.connect().testOutlet(outlet);
        node.print(
                result,
                same -> Terminal.print("Outlet " + outlet
                        + (result.passed() ? " has passed. " : " has failed with " + result.code() + ". ")
                        + result.detail()));
        return result.passed() ? Main.EXIT_OK : Main.EXIT_FAILED;
    }
}
