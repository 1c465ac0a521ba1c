package dev.cloakroom.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        footer = {
            "  cloakroom restore /backup/cloakroom --config cloakroom.yaml",
            "  cloakroom restore /backup/cloakroom --config cloakroom.yaml --dry-run"
        },
        description =
                "Checks a backup, and restores it into an empty data folder, database and stores, with every outlet paused.")
final class RestoreCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FOLDER", description = "The folder that cloakroom backup has written.")
    private Path folder = Path.of("");

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "The configuration that the restored node will run with. Default: none.")
    private @Nullable Path config;

    @Option(names = "--data", paramLabel = "DIR", description = "The data folder. Default: cloakroom-data.")
    private @Nullable Path data;

    @Option(names = "--dry-run", description = "Only check the backup and its keys.")
    private boolean dryRun;

    @Option(
            names = "--skip-damaged",
            description = "Restore even if payloads are damaged or missing. Their deliveries will be suspended.")
    private boolean skipDamaged;

    @Override
    public Integer call() throws IOException {
        return LocalRestore.run(folder, config, data, dryRun, skipDamaged) ? Main.EXIT_OK : Main.EXIT_FAILED;
    }
}
