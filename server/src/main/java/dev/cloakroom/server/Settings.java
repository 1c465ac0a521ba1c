package dev.cloakroom.server;

import dev.cloakroom.server.config.Config;
import java.util.function.Supplier;

/** The configuration that holds now. Whoever asks twice may get two. */
final class Settings implements Supplier<Config> {
    private volatile Config current;

    Settings(Config first) {
        this.current = first;
    }

    @Override
    public Config get() {
        return current;
    }

    void set(Config next) {
        current = next;
    }
}
