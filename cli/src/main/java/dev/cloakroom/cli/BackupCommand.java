package dev.cloakroom.cli;

import dev.cloakroom.client.AdminClient;
import dev.cloakroom.protocol.backup.BackupManifest;
import dev.cloakroom.protocol.backup.BackupResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        footer = "  cloakroom backup /backup/cloakroom",
        description =
                "Backs up a running node or cluster into a folder. Run again, it copies only the new payloads. Needs admin.")
final class BackupCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(
            paramLabel = "FOLDER",
            description = "A new or empty folder, or one with an earlier backup of this installation.")
    private Path folder = Path.of("");

    @Override
    public Integer call() throws IOException {
        AdminClient admin = node.connect().admin();
        AtomicReference<@Nullable UUID> running = new AtomicReference<>();
        // After Ctrl-C, the node need not wait for its timeout before it deletes payloads again.
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> Optional.ofNullable(running.get()).ifPresent(admin::cancelBackup)));
        BackupResult result;
        try {
            result = admin.backUp(folder, backup -> running.set(backup.id()));
        } finally {
            running.set(null);
        }
        BackupManifest backup = result.backup();
        node.print(
                result,
                unused -> Terminal.print(
                        "The backup in " + folder + " has the state of " + Terminal.time(backup.startedAt())
                                + ", with "
                                + Terminal.count(backup.payloads() - backup.missingPayloads(), "payload", "payloads")
                                + " (" + Terminal.size(backup.bytes()) + "). This run copied "
                                + result.copiedPayloads() + " of them (" + Terminal.size(result.copiedBytes()) + ")."));
        if (backup.missingPayloads() == 0) {
            return Main.EXIT_OK;
        }
        result.problems().forEach(Terminal::error);
        Terminal.error("Payloads that are damaged or missing on the node, and so are not in the backup: "
                + backup.missingPayloads() + ". Terminate their messages, or restore with --skip-damaged.");
        return Main.EXIT_FAILED;
    }
}
