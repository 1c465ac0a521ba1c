package dev.cloakroom.server.oidc;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.access.OidcSettings;
import java.time.Clock;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the client of the current provider, with its cached keys, across reloads. It also limits how many requests can wait for it. */
public final class OidcClients {
    public static final int MAX_CONCURRENT = 32;

    /** A provider that hangs must not take the threads that requests with static tokens need. */
    private final Semaphore slots = new Semaphore(MAX_CONCURRENT);

    private final Clock clock;
    private @Nullable OidcClient current;

    public OidcClients(Clock clock) {
        this.clock = clock;
    }

    public <T> T call(OidcSettings settings, Function<OidcClient, T> work) {
        if (!slots.tryAcquire()) {
            throw new ProblemException(
                    ErrorCode.UNAVAILABLE, "Too many requests are waiting for the OpenID provider. Try again shortly.");
        }
        try {
            return work.apply(clientFor(settings.provider()));
        } finally {
            slots.release();
        }
    }

    private synchronized OidcClient clientFor(OidcSettings.Provider provider) {
        if (current == null || !current.settings().equals(provider)) {
            current = new OidcClient(provider, clock);
        }
        return current;
    }
}
