package dev.cloakroom.server;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Configuration;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Revision;
import dev.cloakroom.routes.Services;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ConfigException;
import dev.cloakroom.server.config.Origin;
import dev.cloakroom.sql.Catalog;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes inboxes, outlets, rules and tokens while the node runs: from the catalog, or from the file. */
public final class Reconfiguration {
    private static final Logger LOG = LoggerFactory.getLogger(Reconfiguration.class);

    private final Settings settings;
    private final Services services;
    private final Catalog catalog;
    private final Readiness broker;
    private final Outlets outlets;
    private Config wanted;
    private @Nullable Long version;
    private long lastSeen;
    private boolean isTakenUp;

    /** Has the broker ready for a configuration's queues and tokens. It is safe to repeat. */
    interface Readiness {
        void prepareFor(Config next) throws Exception;
    }

    /** The version is that of the central configuration with which the node starts, if any. */
    Reconfiguration(Settings settings, @Nullable Long version, Services services, Readiness broker, Outlets outlets) {
        this.settings = settings;
        this.services = services;
        this.catalog = services.catalog();
        this.broker = broker;
        this.outlets = outlets;
        this.wanted = settings.get();
        this.version = version;
        this.lastSeen = requireNonNullElse(version, 0L);
    }

    public Configuration stored() {
        requireCentral();
        return catalog.configurations()
                .after(0)
                .orElseThrow(() -> new ProblemException(ErrorCode.NOT_FOUND, "No configuration has been applied yet."));
    }

    /** Stores a new version, if this node could run with it. Every node then takes it up by itself. */
    public Revision apply(byte[] file, boolean dryRun, String actor) {
        requireCentral();
        Origin origin = settings.get().origin();
        Optional<Configuration> latest = catalog.configurations().after(0);
        long base = latest.map(Configuration::version).orElse(0L);
        try {
            String yaml = Origin.decode(file);
            Config next = origin.with(yaml);
            requireTokensToStay(next);
            if (!next.tokens().isEmpty() && !next.tokens().hasAdmin()) {
                throw new ConfigException(
                        "No token has admin in its allow, so nobody could ever apply another configuration.");
            }
            if (latest.map(Configuration::yaml).equals(Optional.of(yaml))) {
                return new Revision(base, List.of());
            }
            List<String> changes =
                    origin.changes(latest.map(Configuration::yaml).orElse(null), next.origin());
            if (!dryRun && !catalog.configurations().add(new Configuration(base + 1, services.now(), actor, yaml))) {
                throw new ProblemException(
                        ErrorCode.WRONG_STATE,
                        "Another configuration has been applied just now. Look at that, and try again.");
            }
            return new Revision(base + 1, changes);
        } catch (ConfigException e) {
            throw new ProblemException(ErrorCode.BAD_REQUEST, String.valueOf(e.getMessage()));
        }
    }

    /** Reads the file again, or else the references of the central configuration. The sweeper does the rest. */
    synchronized void reread() {
        lastSeen = 0;
        if (!wanted.isCentral() || version == null) {
            want(() -> requireTokensToStay(wanted.origin().reread(LOG::warn)), null);
        } else {
            LOG.info("The central configuration is read again. The node's own file counts only at the next start");
        }
    }

    /** One round of the sweeper. What fails half-way is done again in the next. */
    synchronized void follow() throws Exception {
        if (wanted.isCentral()) {
            catalog.configurations().after(lastSeen).ifPresent(next -> {
                lastSeen = next.version();
                want(() -> wanted.origin().with(next.yaml()), next.version());
            });
        }
        if (!isTakenUp) {
            takeUp();
            isTakenUp = true;
        }
    }

    private void want(Supplier<Config> reader, @Nullable Long itsVersion) {
        try {
            Config next = reader.get();
            LOG.info(
                    "The configuration {} is being taken up. {}",
                    itsVersion == null ? "file" : "of version " + itsVersion,
                    String.join(" ", wanted.origin().changesTo(next.origin())));
            wanted = next;
            version = itsVersion;
            isTakenUp = false;
        } catch (ConfigException e) {
            LOG.error("The new configuration is refused, and this node keeps the one that it has. {}", e.getMessage());
        }
    }

    /** An outlet has its queue, and is known to the other nodes, before any message can be owed to it. */
    private void takeUp() throws Exception {
        String life = services.coordinator().life().id();
        Set<String> both = new HashSet<>(settings.get().outlets().keySet());
        both.addAll(wanted.outlets().keySet());
        broker.prepareFor(wanted);
        catalog.nodes().announce(life, both, null);
        settings.set(wanted);
        outlets.follow(wanted);
        catalog.nodes().announce(life, wanted.outlets().keySet(), version);
        suspendOrphans();
    }

    void suspendOrphans() {
        int count = catalog.interventions().suspendOrphans(services.now());
        if (count > 0) {
            LOG.warn("{} deliveries are suspended, because their outlet is no longer in the configuration", count);
        }
    }

    private Config requireTokensToStay(Config next) {
        if (next.tokens().isEmpty() && !settings.get().tokens().isEmpty()) {
            throw new ConfigException(
                    "The file has no tokens, and would take away those that guard the node. List them in it.");
        }
        return next;
    }

    private void requireCentral() {
        if (!settings.get().isCentral()) {
            throw new ProblemException(
                    ErrorCode.WRONG_STATE,
                    "This node's configuration is its own file, which SIGHUP rereads. To keep one in the database, set central: true there.");
        }
    }
}
