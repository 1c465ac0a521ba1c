package dev.cloakroom.cli;

import dev.cloakroom.protocol.backup.BackupManifest;
import dev.cloakroom.server.boot.Restore;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.sql.backup.RestoreDao;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a restore in this process, and prints its outcome. */
final class LocalRestore {
    private LocalRestore() {}

    /** Returns false if the backup has damaged payloads that were not to be skipped. */
    static boolean run(Path folder, @Nullable Path file, @Nullable Path data, boolean dryRun, boolean skipDamaged)
            throws IOException {
        Restore.Outcome outcome;
        try {
            Config.Overrides overrides = new Config.Overrides(data, null);
            outcome = Restore.run(
                    folder,
                    file == null ? Config.defaults(overrides) : Config.read(file, overrides, System.getenv()),
                    dryRun,
                    skipDamaged);
        } catch (ConfigException e) {
            throw new CommandException(Main.EXIT_USAGE, e.getMessage());
        }
        BackupManifest backup = outcome.backup();
        String subject = "backup of " + Terminal.time(backup.startedAt()) + ", with "
                + Terminal.count(backup.payloads(), "payload", "payloads") + " (" + Terminal.size(backup.bytes()) + ")";
        outcome.problems().forEach(Terminal::error);
        if (outcome.damagedPayloads() > 0) {
            Terminal.error(
                    "Payloads that are damaged or missing: " + outcome.damagedPayloads() + ". "
                            + (outcome.work() != null
                                    ? "Their deliveries will be suspended as payload-missing."
                                    : "Nothing was restored. If the node still has them, delete those files and back up again. Otherwise use --skip-damaged."));
        }
        if (outcome.work() == null) {
            if (outcome.damagedPayloads() == 0) {
                Terminal.print("The " + subject + ", is intact. Nothing was restored.");
            }
            return outcome.damagedPayloads() == 0;
        }
        Terminal.print(
                "Restored the " + subject + (outcome.damagedPayloads() > 0 ? ", except for the damaged ones" : "")
                        + ". Messages that were accepted later may be missing.");
        printDeliveries(outcome.work().deliveries());
        printOtherWork(outcome.work());
        if (!outcome.inboxesWithSources().isEmpty()) {
            Terminal.print("These inboxes take files from their sources as soon as the node starts: "
                    + String.join(", ", outcome.inboxesWithSources())
                    + ". If the original is still running, remove those sources first.");
        }
        Terminal.print(
                "Every outlet is paused. Start the node with the same --config and --data, and then run: cloakroom resume OUTLET");
        return true;
    }

    private static void printDeliveries(List<RestoreDao.Unsettled> deliveries) {
        if (deliveries.isEmpty()) {
            Terminal.print("No delivery was unsettled, so nothing will be delivered again.");
            return;
        }
        Terminal.print(
                "These deliveries were unsettled. Any that the original has made since will be delivered again, with the same delivery id:");
        Terminal.table(Stream.concat(
                        Stream.of(List.of("OUTLET", "PENDING", "SUSPENDED")),
                        deliveries.stream()
                                .map(outlet -> List.of(
                                        outlet.outlet(),
                                        Long.toString(outlet.pending()),
                                        Long.toString(outlet.suspended()))))
                .toList());
    }

    private static void printOtherWork(RestoreDao.OpenWork work) {
        printCount(work.preparedTransactions(), "Prepared transactions, which wait for their commit or rollback again");
        printCount(work.openTransactions(), "Open transactions, which will be rolled back");
        printCount(work.unfinishedUploads(), "Unfinished uploads, which their senders must start again");
        printCount(
                work.references(),
                "JMS references, which keep their payloads even if the message has been consumed since");
    }

    private static void printCount(long count, String what) {
        if (count > 0) {
            Terminal.print(what + ": " + count + ".");
        }
    }
}
