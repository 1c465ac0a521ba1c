package dev.cloakroom.server.reload;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.engine.Engine;
import dev.cloakroom.protocol.Configuration;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Revision;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ConfigSnapshot;
import dev.cloakroom.spi.Warnings;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.xa.TimeLimiter;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reloads inboxes, outlets, rules and tokens while the node runs, from the catalog or from the file. */
public final class ConfigReloader {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigReloader.class);
    private static final String PLUGIN_WARNING = "plug-ins";
    private static final Duration PARSE_WAIT = Duration.ofSeconds(5);

    private final ConfigHolder settings;
    private final Engine engine;
    private final Catalog catalog;
    private final BrokerAccess broker;
    private final ConfigAudit audit;
    private final Clock clock;
    private Config target;
    private @Nullable Long version;
    private long lastSeenVersion;
    private boolean isApplied;
    private @Nullable Candidate candidate;

    /** A configuration that is being read on another thread, because a plug-in's parser may hang. */
    private record Candidate(
            CompletableFuture<Config> config, @Nullable Long version) {}

    /** Applies a configuration's tokens and consumer queues to the broker. It must be idempotent. */
    public interface BrokerAccess {
        void configure(Config next) throws Exception;
    }

    public ConfigReloader(ConfigHolder settings, Engine engine, BrokerAccess broker, ConfigAudit audit, Clock clock) {
        this.audit = audit;
        this.settings = settings;
        this.engine = engine;
        this.catalog = engine.api().catalog();
        this.broker = broker;
        this.clock = clock;
        this.target = settings.get();
        this.version = settings.initialVersion();
        this.lastSeenVersion = requireNonNullElse(version, 0L);
    }

    public Configuration stored() {
        requireCentral();
        return catalog.configurations()
                .findLatestAfter(0)
                .orElseThrow(() -> new ProblemException(ErrorCode.NOT_FOUND, "No configuration has been applied yet."));
    }

    /** Stores a new version, if it is valid for this node. Every node then loads it automatically. */
    public Revision apply(byte[] file, boolean dryRun, String actor) {
        requireCentral();
        ConfigSnapshot snapshot = settings.get().snapshot();
        Optional<Configuration> latest = catalog.configurations().findLatestAfter(0);
        long base = latest.map(Configuration::version).orElse(0L);
        try {
            String yaml = ConfigSnapshot.decode(file);
            Config next = snapshot.withCentralRouting(yaml);
            rejectRemovalOfAllTokens(next);
            if (!next.pluginFailures().isEmpty()) {
                throw new ConfigException(String.join(" ", next.pluginFailures().values()));
            }
            if (!next.tokens().isEmpty() && !next.tokens().hasAdmin()) {
                throw new ConfigException(
                        "No token has admin in its allow list, so nobody could apply another configuration.");
            }
            if (latest.map(Configuration::yaml).equals(Optional.of(yaml))) {
                return new Revision(base, List.of());
            }
            List<String> changes =
                    snapshot.changes(latest.map(Configuration::yaml).orElse(null), next.snapshot());
            if (!dryRun && !catalog.configurations().add(new Configuration(base + 1, clock.instant(), actor, yaml))) {
                throw new ProblemException(
                        ErrorCode.WRONG_STATE,
                        "Another configuration was applied at the same time. Review it, and try again.");
            }
            return new Revision(base + 1, changes);
        } catch (ConfigException e) {
            throw new ProblemException(ErrorCode.BAD_REQUEST, String.valueOf(e.getMessage()));
        }
    }

    /**
     * Rereads the file or, for a central configuration, the values that it refers to. A background task then applies
     * the result.
     */
    public synchronized void reload() {
        lastSeenVersion = 0;
        if (!target.isCentral() || version == null) {
            startReading(snapshot -> rejectRemovalOfAllTokens(snapshot.reload(LOG::warn)), null);
        } else {
            LOG.info("Reloading the central configuration. Changes to the node's own file need a restart");
        }
    }

    /** Applies the newest configuration. Runs periodically, so the next run repeats a change that failed halfway. */
    public synchronized void applyLatest() throws Exception {
        // A reload of the file comes first, so that a stored version does not take its place.
        selectCandidate();
        if (target.isCentral() && candidate == null) {
            catalog.configurations().findLatestAfter(lastSeenVersion).ifPresent(next -> {
                lastSeenVersion = next.version();
                startReading(snapshot -> snapshot.withCentralRouting(next.yaml()), next.version());
            });
            selectCandidate();
        }
        if (!isApplied) {
            applyTarget();
            isApplied = true;
        }
    }

    private void startReading(Function<ConfigSnapshot, Config> reader, @Nullable Long nextVersion) {
        ConfigSnapshot current = target.snapshot();
        candidate = new Candidate(TimeLimiter.start(() -> reader.apply(current)), nextVersion);
    }

    /** Makes the candidate the target, if it has been read and is valid. */
    private void selectCandidate() throws InterruptedException, ExecutionException {
        Candidate read = candidate;
        if (read == null) {
            return;
        }
        try {
            Config next = read.config().get(PARSE_WAIT.toMillis(), TimeUnit.MILLISECONDS);
            candidate = null;
            select(next, read.version());
        } catch (TimeoutException e) {
            LOG.debug("The new configuration is still being read");
        } catch (ExecutionException e) {
            candidate = null;
            if (!(e.getCause() instanceof ConfigException invalid)) {
                throw e;
            }
            logRefusal(String.valueOf(invalid.getMessage()));
        }
    }

    private void select(Config next, @Nullable Long nextVersion) {
        // A faulty plug-in does not stop a node from starting, but it must not replace an outlet or a step that works.
        if (!target.pluginFailures().keySet().containsAll(next.pluginFailures().keySet())) {
            logRefusal(String.join(" ", next.pluginFailures().values()));
            return;
        }
        LOG.info(
                "Applying configuration {}. {}",
                nextVersion == null ? "file" : "version " + nextVersion,
                String.join(" ", target.snapshot().changesTo(next.snapshot())));
        target = next;
        version = nextVersion;
        isApplied = false;
    }

    private static void logRefusal(String reason) {
        LOG.error("The new configuration is refused, and this node keeps its current one. {}", reason);
    }

    private void applyTarget() throws Exception {
        Config next = target;
        audit.recordChanges(
                next.snapshot(),
                version == null ? "its configuration file" : "version " + version + " of the central configuration");
        engine.apply(next.routing(), version, () -> {
            broker.configure(next);
            settings.set(next);
        });
        // Each failure's message already includes the loading problems.
        Collection<String> pluginProblems = next.pluginFailures().isEmpty()
                ? next.plugins().problems()
                : next.pluginFailures().values();
        Warnings warnings = engine.api().monitoring().warnings();
        if (pluginProblems.isEmpty()) {
            warnings.clear(PLUGIN_WARNING);
        } else {
            warnings.raise(PLUGIN_WARNING, String.join(" ", pluginProblems));
        }
    }

    private Config rejectRemovalOfAllTokens(Config next) {
        if (next.tokens().isEmpty() && !settings.get().tokens().isEmpty()) {
            throw new ConfigException(
                    "The file has no tokens, so applying it would leave the node unprotected. Add the tokens "
                            + "to the file.");
        }
        return next;
    }

    private void requireCentral() {
        if (!settings.get().isCentral()) {
            throw new ProblemException(
                    ErrorCode.WRONG_STATE,
                    "This node reads its configuration from its own file, which SIGHUP reloads. To store the "
                            + "configuration in the database, set central: true in that file.");
        }
    }
}
