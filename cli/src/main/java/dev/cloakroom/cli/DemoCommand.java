package dev.cloakroom.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "demo",
        footer = "  cloakroom demo big.iso",
        description = "Starts a node in a temporary folder, sends a file through it, and cleans up.")
final class DemoCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "FILE",
            arity = "0..1",
            description = "The file to send. Default: 64 MiB of generated data.")
    private @Nullable Path file;

    @Override
    public Integer call() throws IOException, InterruptedException {
        return Demo.run(file);
    }
}
