package dev.cloakroom.server.access;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.sql.cluster.TokenDao;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The configured tokens, each with the time since which it has had its name. */
public final class RegisteredTokens implements Supplier<Tokens> {
    private final Supplier<Tokens> configured;
    private final TokenDao dao;
    private final Clock clock;
    private volatile @Nullable Registration latest;

    private record Registration(Tokens configured, Tokens registered) {}

    public RegisteredTokens(Supplier<Tokens> configured, TokenDao dao, Clock clock) {
        this.configured = configured;
        this.dao = dao;
        this.clock = clock;
    }

    @Override
    public Tokens get() {
        Registration known = latest;
        if (known == null || !known.configured().equals(configured.get())) {
            refresh();
        }
        return requireNonNull(latest).registered();
    }

    /** Records the configured tokens in the catalog if they have changed. */
    public synchronized void refresh() {
        Tokens tokens = configured.get();
        Registration known = latest;
        if (known == null || !known.configured().equals(tokens)) {
            Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
            dao.markRemovedExcept(tokens.names());
            latest = new Registration(
                    tokens, tokens.withSince((name, fingerprints) -> dao.register(name, fingerprints, now)));
        }
    }
}
