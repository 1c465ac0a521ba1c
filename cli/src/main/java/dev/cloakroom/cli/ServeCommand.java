package dev.cloakroom.cli;

import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        footer = "  cloakroom serve --config cloakroom.yaml --log-format json",
        description = "Runs a node until it is stopped with SIGTERM or Ctrl-C.")
final class ServeCommand implements Callable<Integer> {
    @Option(names = "--config", paramLabel = "FILE", description = "The YAML configuration file. Default: none.")
    private @Nullable Path config;

    @Option(names = "--data", paramLabel = "DIR", description = "The data folder. Default: cloakroom-data.")
    private @Nullable Path data;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "The address of the HTTP API. Default: 127.0.0.1:8750.")
    private @Nullable String listen;

    @Option(
            names = "--log-format",
            paramLabel = "text|json",
            description = "The format of the log, which is written to standard error. Default: text.")
    private String logFormat = "text";

    @Override
    public Integer call() throws InterruptedException {
        if (!logFormat.matches("text|json")) {
            throw new CommandException(Main.EXIT_USAGE, "--log-format must be text or json.");
        }
        System.setProperty(LogLayout.FORMAT_PROPERTY, logFormat);
        LocalNode.serve(config, data, listen);
        return Main.EXIT_OK;
    }
}
