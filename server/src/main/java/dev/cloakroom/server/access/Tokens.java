package dev.cloakroom.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.security.MessageDigest;
import java.security.PublicKey;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.jspecify.annotations.Nullable;

/** The tokens and the single sign-on that a node accepts at one moment. Only digests of the secrets are kept. */
public final class Tokens {
    public static final int MIN_SECRET_LENGTH = 16;

    private final List<Token> tokens;
    private final @Nullable OidcSettings oidc;

    private final Instant evaluatedAt;

    /** The tokens that had not expired at that time. */
    private final List<Token> valid;

    /** One token, with its permissions and its quota. */
    public static final class Token {
        private final Caller caller;
        private final List<byte[]> digests;
        private final List<PublicKey> sshKeys;
        private final @Nullable Long quota;
        private final Instant expiry;

        public Token(
                String name, List<String> secrets, List<PublicKey> sshKeys, Set<String> allow, @Nullable Long quota) {
            this(
                    new Caller(name, allow, Instant.EPOCH),
                    secrets.stream().map(Tokens::digest).toList(),
                    sshKeys,
                    quota,
                    Instant.MAX);
        }

        private Token(
                Caller caller, List<byte[]> digests, List<PublicKey> sshKeys, @Nullable Long quota, Instant expiry) {
            this.expiry = expiry;
            this.caller = caller;
            this.digests = digests;
            this.sshKeys = sshKeys;
            this.quota = quota;
        }

        private String name() {
            return requireNonNull(caller.token());
        }

        private Token withSince(Instant since) {
            return new Token(new Caller(name(), caller.allow(), since), digests, sshKeys, quota, expiry);
        }

        /** Returns a copy that stops working at this time. */
        public Token expiringAt(Instant time) {
            return new Token(caller, digests, sshKeys, quota, time);
        }

        private boolean hasSecret(byte[] presented) {
            boolean found = false;
            for (byte[] digest : digests) {
                found |= MessageDigest.isEqual(digest, presented);
            }
            return found;
        }

        /**
         * Fingerprints are safe to store, because neither a secret nor a session's signature can be derived from them.
         */
        private List<String> fingerprints() {
            return Stream.concat(digests.stream(), sshKeys.stream().map(PublicKey::getEncoded))
                    .map(digest -> hmac("token " + name(), digest))
                    .toList();
        }
    }

    public Tokens(Collection<Token> tokens) {
        this(tokens, null, Instant.now());
    }

    /** {@code now} decides which tokens have expired. */
    public Tokens(Collection<Token> tokens, @Nullable OidcSettings oidc, Instant now) {
        this.tokens = List.copyOf(tokens);
        this.oidc = oidc;
        this.evaluatedAt = now;
        this.valid = tokens.stream().filter(token -> token.expiry.isAfter(now)).toList();
    }

    /** Whether the node has no access control. Expired tokens and single sign-on count as access control. */
    public boolean isEmpty() {
        return tokens.isEmpty() && oidc == null;
    }

    public Optional<OidcSettings> oidc() {
        return Optional.ofNullable(oidc);
    }

    /** Returns a copy if a token has expired since this object was made, and otherwise this object. */
    public Tokens at(Instant now) {
        return valid.stream().allMatch(token -> token.expiry.isAfter(now)) ? this : new Tokens(tokens, oidc, now);
    }

    /** Returns the expiry of each token that expires before this time, by name. */
    public Map<String, Instant> expiringBefore(Instant time) {
        Map<String, Instant> expiries = new TreeMap<>();
        tokens.stream()
                .filter(token -> token.expiry.isBefore(time))
                .forEach(token -> expiries.put(token.name(), token.expiry));
        return expiries;
    }

    /** Returns the name of the expired token that has this secret. */
    public Optional<String> expiredWith(String secret) {
        byte[] presented = digest(secret);
        return tokens.stream()
                .filter(token -> token.hasSecret(presented) && !valid.contains(token))
                .map(Token::name)
                .findFirst();
    }

    List<String> names() {
        return tokens.stream().map(Token::name).toList();
    }

    /** Returns a copy in which each token has the time that the function gives for its name and fingerprints. */
    Tokens withSince(BiFunction<String, List<String>, Instant> since) {
        return new Tokens(
                tokens.stream()
                        .map(token -> token.withSince(since.apply(token.name(), token.fingerprints())))
                        .toList(),
                oidc,
                evaluatedAt);
    }

    public boolean hasAdmin() {
        return valid.stream().anyMatch(token -> token.caller.may(Caller.ADMIN))
                || (oidc != null
                        && oidc.permissions().values().stream().anyMatch(allow -> allow.contains(Caller.ADMIN)));
    }

    /**
     * Returns the caller that has this secret. Every secret is compared in full, so timing reveals nothing about them.
     *
     * @param name the token's name, or null if the caller gave none
     */
    public Optional<Caller> authenticate(@Nullable String name, @Nullable String secret) {
        if (isEmpty()) {
            return Optional.of(Caller.ANYONE);
        }
        byte[] presented = digest(requireNonNullElse(secret, ""));
        Caller found = null;
        for (Token token : valid) {
            found = token.hasSecret(presented) ? token.caller : found;
        }
        return Optional.ofNullable(found).filter(caller -> name == null || name.equals(caller.token()));
    }

    /** Returns the caller of this name, if the key is one of its SSH keys. */
    public Optional<Caller> authenticateKey(String name, PublicKey key) {
        return valid.stream()
                .filter(token -> token.name().equals(name)
                        && token.sshKeys.stream().anyMatch(own -> KeyUtils.compareKeys(own, key)))
                .map(token -> token.caller)
                .findFirst();
    }

    /**
     * Signs a session with a token's secret, so that the session ends when that secret is removed. Empty if no token has
     * the secret.
     */
    public Optional<String> sign(UUID session, String secret) {
        return authenticate(null, secret).map(caller -> hmac("session " + session, digest(secret)));
    }

    /** Returns the caller whose secret made the signature. */
    public Optional<Caller> signerOf(UUID session, String signature) {
        return valid.stream()
                .filter(token -> token.digests.stream()
                        .anyMatch(key -> MessageDigest.isEqual(
                                hmac("session " + session, key).getBytes(UTF_8), signature.getBytes(UTF_8))))
                .map(token -> token.caller)
                .findFirst();
    }

    /** Looks up a caller by its token's name. Use it only for a caller that is already authenticated. */
    public Optional<Caller> named(@Nullable String name) {
        return isEmpty()
                ? Optional.of(Caller.ANYONE)
                : valid.stream()
                        .map(token -> token.caller)
                        .filter(caller -> Objects.equals(caller.token(), name))
                        .findFirst();
    }

    public Map<String, Long> quotas() {
        Map<String, Long> quotas = new HashMap<>();
        tokens.forEach(token -> Optional.ofNullable(token.quota).ifPresent(quota -> quotas.put(token.name(), quota)));
        return quotas;
    }

    private static String hmac(String text, byte[] key) {
        return new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key).hmacHex(text);
    }

    private static byte[] digest(String secret) {
        return DigestUtils.sha256(secret);
    }
}
