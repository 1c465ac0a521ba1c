package dev.cloakroom.server.reload;

import dev.cloakroom.protocol.Configuration;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.sql.cluster.ConfigurationDao;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds the current configuration. A reload can change it between two calls. */
public final class ConfigHolder implements Supplier<Config> {
    private volatile Config current;
    private volatile @Nullable Long initialVersion;

    public ConfigHolder(Config file) {
        this.current = file;
    }

    @Override
    public Config get() {
        return current;
    }

    /** Replaces the file's routing with the stored one, if there is one. A central node calls it once, as it starts. */
    public Config loadCentral(ConfigurationDao configurations) {
        Optional<Configuration> stored = configurations.findLatestAfter(0);
        initialVersion = stored.map(Configuration::version).orElse(null);
        current = current.snapshot()
                .withCentralRouting(stored.map(Configuration::yaml).orElse(null));
        return current;
    }

    /** The version of the central configuration that the node started with, if any. */
    @Nullable
    Long initialVersion() {
        return initialVersion;
    }

    void set(Config next) {
        current = next;
    }
}
