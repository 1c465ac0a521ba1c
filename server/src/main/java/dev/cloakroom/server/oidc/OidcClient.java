package dev.cloakroom.server.oidc;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWT;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.GeneralException;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.TokenResponse;
import com.nimbusds.oauth2.sdk.auth.ClientAuthenticationMethod;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.ClientSecretPost;
import com.nimbusds.oauth2.sdk.auth.Secret;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.Issuer;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponse;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponseParser;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import com.nimbusds.openid.connect.sdk.validators.IDTokenValidator;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.access.OidcSettings;
import dev.cloakroom.server.access.Person;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.Clock;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Talks to one OpenID provider: it verifies the provider's JWTs, and runs the authorization code flow with PKCE. */
public final class OidcClient {
    /** Only public-key signatures. With HMAC, anyone who knows the client's secret could make a token. */
    private static final Set<JWSAlgorithm> ALGORITHMS = Set.of(
            JWSAlgorithm.RS256,
            JWSAlgorithm.RS384,
            JWSAlgorithm.RS512,
            JWSAlgorithm.PS256,
            JWSAlgorithm.PS384,
            JWSAlgorithm.PS512,
            JWSAlgorithm.ES256,
            JWSAlgorithm.ES384,
            JWSAlgorithm.ES512);

    private static final int MAX_CLOCK_SKEW_SECONDS = 30;

    private final OidcSettings.Provider settings;
    private final ProviderDiscovery discovery;

    /** A person, and when the token that identifies them expires. */
    public record Verified(Person person, Instant expiry) {}

    /** The random values of one login. The browser keeps them in a cookie, so any node can finish the login. */
    public record PendingLogin(String state, String nonce, String verifier) {
        public static PendingLogin create() {
            return new PendingLogin(new State().getValue(), new Nonce().getValue(), new CodeVerifier().getValue());
        }

        /** Parses the output of {@link #toCookie}. Returns empty for any other text. */
        public static Optional<PendingLogin> fromCookie(String text) {
            String[] parts = text.split("\\.", -1);
            return text.matches("[\\w-]{43}(\\.[\\w-]{43}){2}")
                    ? Optional.of(new PendingLogin(parts[0], parts[1], parts[2]))
                    : Optional.empty();
        }

        public String toCookie() {
            return String.join(".", state, nonce, verifier);
        }
    }

    OidcClient(OidcSettings.Provider settings, Clock clock) {
        this.settings = settings;
        this.discovery = new ProviderDiscovery(settings.issuer(), clock);
    }

    OidcSettings.Provider settings() {
        return settings;
    }

    /** Verifies a JWT that a client has sent to the API. Throws {@code unauthenticated}, or {@code unavailable} in an outage. */
    public Verified verify(String jwt, String groupsClaim) {
        try {
            SignedJWT token = SignedJWT.parse(jwt);
            // Checked first, so that other issuers' tokens cause no request to the provider.
            if (!settings.issuer().equals(token.getJWTClaimsSet().getIssuer())) {
                throw rejected("its issuer is not " + settings.issuer());
            }
            if (!token.getJWTClaimsSet().getAudience().contains(settings.audience())) {
                throw rejected("its audience is not " + settings.audience() + ", which oidc.audience requires");
            }
            DefaultJWTClaimsVerifier<SecurityContext> claims = new DefaultJWTClaimsVerifier<>(
                    settings.audience(),
                    new JWTClaimsSet.Builder().issuer(settings.issuer()).build(),
                    new HashSet<>(Set.of("sub", "exp")));
            claims.setMaxClockSkew(MAX_CLOCK_SKEW_SECONDS);
            DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();
            processor.setJWSTypeVerifier(new DefaultJOSEObjectTypeVerifier<>(
                    JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), new JOSEObjectType("application/at+jwt"), null));
            processor.setJWSKeySelector(keySelector());
            processor.setJWTClaimsSetVerifier(claims);
            JWTClaimsSet verified = processor.process(token, null);
            if (verified.getSubject() == null || verified.getExpirationTime() == null) {
                throw rejected("it has no subject or no expiry");
            }
            return new Verified(
                    PersonClaims.read(verified, groupsClaim),
                    verified.getExpirationTime().toInstant().plusSeconds(MAX_CLOCK_SKEW_SECONDS));
        } catch (ParseException e) {
            throw rejected("it is not a signed JWT");
        } catch (BadJOSEException | JOSEException e) {
            throw translate(e);
        }
    }

    /** Returns the provider's page at which a login begins. */
    public URI loginUrl(PendingLogin login, URI callback) {
        return new AuthenticationRequest.Builder(
                        ResponseType.CODE, Scope.parse(settings.scopes()), new ClientID(settings.clientId()), callback)
                .endpointURI(discovery.get().metadata().getAuthorizationEndpointURI())
                .state(new State(login.state()))
                .nonce(new Nonce(login.nonce()))
                .codeChallenge(new CodeVerifier(login.verifier()), CodeChallengeMethod.S256)
                .build()
                .toURI();
    }

    /** Exchanges a login's code for an ID token, and verifies that. The caller must have compared the login's state. */
    public Person finishLogin(PendingLogin login, String code, URI callback, String groupsClaim) {
        try {
            TokenResponse response = OIDCTokenResponseParser.parse(
                    tokenRequest(login, code, callback).send());
            if (!response.indicatesSuccess()) {
                String error = String.valueOf(
                        response.toErrorResponse().getErrorObject().getCode());
                throw new ProblemException(
                        ErrorCode.UNAUTHENTICATED,
                        "The provider has refused the login's code"
                                + (error.matches("[a-z_]{1,40}") && !error.equals("null") ? " with " + error : "")
                                + ". If this happens again, check oidc.clientId and oidc.clientSecret.");
            }
            JWT idToken = ((OIDCTokenResponse) response).getOIDCTokens().getIDToken();
            if (idToken == null) {
                throw rejected("the provider has sent no ID token");
            }
            IDTokenValidator validator = new IDTokenValidator(
                    new Issuer(settings.issuer()), new ClientID(settings.clientId()), keySelector(), null);
            return PersonClaims.read(
                    validator.validate(idToken, new Nonce(login.nonce())).toJWTClaimsSet(), groupsClaim);
        } catch (IOException e) {
            throw discovery.unavailable(Failures.describe(e));
        } catch (GeneralException e) {
            throw discovery.unavailable("its token endpoint does not answer as OpenID Connect requires");
        } catch (BadJOSEException | JOSEException e) {
            throw translate(e);
        }
    }

    private HTTPRequest tokenRequest(PendingLogin login, String code, URI callback) {
        OIDCProviderMetadata metadata = discovery.get().metadata();
        URI endpoint = metadata.getTokenEndpointURI();
        AuthorizationCodeGrant grant =
                new AuthorizationCodeGrant(new AuthorizationCode(code), callback, new CodeVerifier(login.verifier()));
        ClientID client = new ClientID(settings.clientId());
        String secret = settings.clientSecret();
        // Basic authentication is the default if the metadata lists no method.
        List<ClientAuthenticationMethod> methods = metadata.getTokenEndpointAuthMethods();
        boolean usesBasic = methods == null || methods.contains(ClientAuthenticationMethod.CLIENT_SECRET_BASIC);
        TokenRequest.Builder builder = secret == null
                ? new TokenRequest.Builder(endpoint, client, grant)
                : new TokenRequest.Builder(
                        endpoint,
                        usesBasic
                                ? new ClientSecretBasic(client, new Secret(secret))
                                : new ClientSecretPost(client, new Secret(secret)),
                        grant);
        HTTPRequest request = builder.build().toHTTPRequest();
        request.setConnectTimeout(ProviderDiscovery.TIMEOUT_MILLIS);
        request.setReadTimeout(ProviderDiscovery.TIMEOUT_MILLIS);
        request.setFollowRedirects(false);
        return request;
    }

    private JWSVerificationKeySelector<SecurityContext> keySelector() {
        return new JWSVerificationKeySelector<>(ALGORITHMS, discovery.get().keys());
    }

    /** The library's messages name the check that failed. Some quote a claim, but none quotes the token. */
    private ProblemException translate(Exception failure) {
        return failure instanceof KeySourceException
                ? discovery.unavailable(
                        failure instanceof RateLimitReachedException
                                ? "its keys were fetched too often"
                                : Failures.describe(failure))
                : rejected(StringUtils.abbreviate(String.valueOf(failure.getMessage()), 200));
    }

    private static ProblemException rejected(String cause) {
        return new ProblemException(ErrorCode.UNAUTHENTICATED, "The JWT is not accepted: " + cause + ".");
    }
}
