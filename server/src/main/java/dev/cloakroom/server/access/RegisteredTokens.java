package dev.cloakroom.server.access;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.Warnings;
import dev.cloakroom.sql.cluster.TokenDao;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The configured tokens, each with the time since which it has had its name. */
public final class RegisteredTokens implements Supplier<Tokens> {
    private static final Duration EXPIRY_NOTICE = Duration.ofDays(14);
    private static final String EXPIRY_WARNING = "token expiry";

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
        if (known == null
                || !known.configured().equals(configured.get())
                || !known.registered().at(clock.instant()).equals(known.registered())) {
            refresh();
        }
        return requireNonNull(latest).registered();
    }

    /** Records the configured tokens in the catalog if they have changed, and notices those that have expired. */
    public synchronized void refresh() {
        Tokens tokens = configured.get();
        Registration known = latest;
        if (known == null || !known.configured().equals(tokens)) {
            Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
            dao.markRemovedExcept(tokens.names());
            latest = new Registration(
                    tokens,
                    tokens.withSince((name, fingerprints) -> dao.register(name, fingerprints, now))
                            .at(now));
        } else {
            latest = new Registration(tokens, known.registered().at(clock.instant()));
        }
    }

    /** Warns of the tokens that have expired, or expire within two weeks. */
    public void warnOfExpiry(Warnings warnings) {
        Instant now = clock.instant();
        String text = configured.get().expiringBefore(now.plus(EXPIRY_NOTICE)).entrySet().stream()
                .map(token -> "Token " + token.getKey()
                        + (token.getValue().isAfter(now) ? " expires at " : " expired at ") + token.getValue() + ".")
                .collect(Collectors.joining(" "));
        if (text.isEmpty()) {
            warnings.clear(EXPIRY_WARNING);
        } else {
            warnings.raise(EXPIRY_WARNING, text + " Give it a new secret and a later date, or remove it.");
        }
    }
}
