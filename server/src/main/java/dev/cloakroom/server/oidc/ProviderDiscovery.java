package dev.cloakroom.server.oidc;

import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.oauth2.sdk.GeneralException;
import com.nimbusds.oauth2.sdk.id.Issuer;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fetches a provider's metadata when it is first needed, and its signing keys whenever a token names an unknown one. */
final class ProviderDiscovery {
    static final int TIMEOUT_MILLIS = 5_000;

    private static final Duration RETRY_DELAY = Duration.ofSeconds(2);
    private static final Duration KEY_LIFETIME = Duration.ofMinutes(5);

    /** Tokens with made-up key ids cause at most two requests to the provider in this time. */
    private static final Duration KEY_REFRESH_INTERVAL = Duration.ofSeconds(5);

    private static final Duration KEY_LIFETIME_IN_OUTAGE = Duration.ofHours(1);
    private static final int MAX_KEY_SET_BYTES = 256 * 1024;

    private final String issuer;
    private final Clock clock;
    private volatile @Nullable Discovered discovered;
    private Instant retryAt = Instant.MIN;
    private String failure = "";

    record Discovered(OIDCProviderMetadata metadata, JWKSource<SecurityContext> keys) {}

    ProviderDiscovery(String issuer, Clock clock) {
        this.issuer = issuer;
        this.clock = clock;
    }

    /** Throws {@code unavailable} if the provider has never answered. */
    Discovered get() {
        Discovered known = discovered;
        return known == null ? discover() : known;
    }

    ProblemException unavailable(String cause) {
        return new ProblemException(
                ErrorCode.UNAVAILABLE,
                "The OpenID provider " + issuer + " cannot be used: " + cause
                        + ". Try again later, or use a token's secret.");
    }

    private synchronized Discovered discover() {
        if (discovered == null && clock.instant().isAfter(retryAt)) {
            try {
                // This fails unless the metadata names exactly this issuer.
                OIDCProviderMetadata metadata =
                        OIDCProviderMetadata.resolve(new Issuer(issuer), TIMEOUT_MILLIS, TIMEOUT_MILLIS);
                discovered = new Discovered(metadata, keysAt(metadata.getJWKSetURI()));
            } catch (GeneralException | IOException e) {
                failure = Failures.describe(e)
                        + (e instanceof GeneralException ? ". Check oidc.issuer, including a slash at its end" : "");
                retryAt = clock.instant().plus(RETRY_DELAY);
            }
        }
        return Optional.ofNullable(discovered).orElseThrow(() -> unavailable(failure));
    }

    private JWKSource<SecurityContext> keysAt(URI url) throws IOException {
        if (issuer.startsWith("https:") && !"https".equals(url.getScheme())) {
            throw new IOException("its jwks_uri does not use HTTPS");
        }
        return JWKSourceBuilder.<SecurityContext>create(
                        url.toURL(), new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, MAX_KEY_SET_BYTES))
                .cache(KEY_LIFETIME.toMillis(), 2L * TIMEOUT_MILLIS)
                .refreshAheadCache(false)
                .rateLimited(KEY_REFRESH_INTERVAL.toMillis())
                .outageTolerant(KEY_LIFETIME_IN_OUTAGE.toMillis())
                .build();
    }
}
