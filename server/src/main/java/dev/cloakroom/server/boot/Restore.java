package dev.cloakroom.server.boot;

import dev.cloakroom.engine.backup.BackupReader;
import dev.cloakroom.engine.backup.Restorer;
import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.settings.SourceSettings;
import dev.cloakroom.journal.audit.Actor;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.protocol.backup.BackupManifest;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.sql.backup.RestoreDao;
import dev.cloakroom.xa.ConnectionPools;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Restores a backup into the data folder, the database and the stores that a configuration names. No node may be running on them. */
public final class Restore {
    private Restore() {}

    /**
     * What a restore has found and done.
     *
     * @param problems one sentence for each of the first damaged payloads
     * @param work null unless the backup was restored
     * @param inboxesWithSources these fetch files as soon as the node starts
     */
    public record Outcome(
            BackupManifest backup,
            int damagedPayloads,
            List<String> problems,
            RestoreDao.@Nullable OpenWork work,
            List<String> inboxesWithSources) {}

    /**
     * Checks the whole backup, and then restores it.
     *
     * @param dryRun whether only to check it
     * @param skipDamaged whether to restore it even if payloads are damaged or missing
     */
    public static Outcome run(Path folder, Config config, boolean dryRun, boolean skipDamaged) throws IOException {
        if (!dryRun) {
            requireUnused(config.data());
        }
        try (BackupReader backup = new BackupReader(folder, config.stores())) {
            backup.verifyPayloads();
            boolean restores = !dryRun && (skipDamaged || backup.damagedPayloads() == 0);
            return new Outcome(
                    backup.manifest(),
                    backup.damagedPayloads(),
                    backup.problems(),
                    restores ? restore(backup, config) : null,
                    config.routing().sources().stream()
                            .map(SourceSettings::inbox)
                            .distinct()
                            .toList());
        }
    }

    private static RestoreDao.OpenWork restore(BackupReader backup, Config config) throws IOException {
        // The check of the backup may have taken hours.
        requireUnused(config.data());
        try (DataFolder data = DataFolder.lock(config.data())) {
            String catalogId = HexFormat.of().toHexDigits(new SecureRandom().nextInt());
            data.markRestored(catalogId);
            try (ShutdownStack servers = new ShutdownStack()) {
                Actor actor = new Actor(System.getProperty("user.name"), "localhost");
                return ShutdownStack.runStartStep(
                        "The restore has failed",
                        () -> new Restorer(
                                        backup,
                                        database(config, data, servers),
                                        config.stores(),
                                        config.data(),
                                        Clock.tickMillis(ZoneOffset.UTC))
                                .restore(catalogId, config.routing().outlets().keySet(), actor));
            } catch (RuntimeException e) {
                data.clear();
                throw e;
            }
        }
    }

    private static ConnectionPools database(Config config, DataFolder data, ShutdownStack servers) throws IOException {
        DatabaseLogin external = config.database();
        if (external != null) {
            return servers.add(new ConnectionPools(external.url(), external.user(), external.password()));
        }
        EmbeddedPostgres postgres = EmbeddedPostgres.start(data.folder("postgres"), System.getenv());
        servers.addWithoutTimeout(postgres);
        return servers.add(new ConnectionPools(postgres.url(), EmbeddedPostgres.USER, postgres.password()));
    }

    private static void requireUnused(Path data) {
        if (DataFolder.isUsed(data)) {
            throw new ConfigException(
                    "The data folder " + data
                            + " has been used by a node or an earlier restore. Nothing was changed. To restore, move it away or choose another.");
        }
    }
}
