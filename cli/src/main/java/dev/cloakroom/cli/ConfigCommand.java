package dev.cloakroom.cli;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "config",
        footer = "  cloakroom config check cloakroom.yaml",
        description = "Works with configuration files.")
final class ConfigCommand {
    @Command(
            name = "check",
            footer = "  cloakroom config check cloakroom.yaml",
            description = "Checks a configuration file without starting anything.")
    void check(@Parameters(paramLabel = "FILE", description = "The YAML file.") Path file) {
        Terminal.print(LocalNode.check(file));
    }
}
