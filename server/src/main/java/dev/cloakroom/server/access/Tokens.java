package dev.cloakroom.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.security.MessageDigest;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.jspecify.annotations.Nullable;

/** The tokens that a node knows. It keeps only digests of their secrets. */
public final class Tokens {
    public static final int SHORTEST_SECRET = 16;

    private final List<Token> tokens;

    /** One of them. */
    public static final class Token {
        private final Caller caller;
        private final List<byte[]> digests;
        private final @Nullable Long quota;

        public Token(String name, List<String> secrets, Set<String> allow, @Nullable Long quota) {
            this.caller = new Caller(name, allow);
            this.digests = secrets.stream().map(Tokens::digest).toList();
            this.quota = quota;
        }
    }

    public Tokens(Collection<Token> tokens) {
        this.tokens = List.copyOf(tokens);
    }

    public boolean isEmpty() {
        return tokens.isEmpty();
    }

    public boolean hasAdmin() {
        return tokens.stream().anyMatch(token -> token.caller.may(Caller.ADMIN));
    }

    /**
     * Whose secret it is. Every secret is compared in full, so the time taken tells nothing of any.
     *
     * @param name null if the caller gave none
     */
    public Optional<Caller> authenticate(@Nullable String name, @Nullable String secret) {
        if (isEmpty()) {
            return Optional.of(Caller.ANYONE);
        }
        byte[] presented = digest(requireNonNullElse(secret, ""));
        Caller found = null;
        for (Token token : tokens) {
            for (byte[] digest : token.digests) {
                found = MessageDigest.isEqual(digest, presented) ? token.caller : found;
            }
        }
        return Optional.ofNullable(found).filter(caller -> name == null || name.equals(caller.token()));
    }

    /**
     * What stands for a secret until a time, and does not give it away. It is signed with that secret, so it holds on every
     * node, and ends with the secret's removal.
     */
    public Optional<String> pass(String secret, Instant expiry) {
        return authenticate(null, secret).map(caller -> signed(Long.toString(expiry.getEpochSecond()), digest(secret)));
    }

    public Optional<Caller> bearerOf(String pass, Instant now) {
        String expiry = pass.replaceFirst("(?s)\\..*", "");
        return tokens.stream()
                .filter(token -> expiry.matches("\\d{1,18}") && Long.parseLong(expiry) > now.getEpochSecond())
                .filter(token -> token.digests.stream()
                        .anyMatch(key ->
                                MessageDigest.isEqual(signed(expiry, key).getBytes(UTF_8), pass.getBytes(UTF_8))))
                .map(token -> token.caller)
                .findFirst();
    }

    /** One that has been authenticated before. */
    public Optional<Caller> named(@Nullable String name) {
        return isEmpty()
                ? Optional.of(Caller.ANYONE)
                : tokens.stream()
                        .map(token -> token.caller)
                        .filter(caller -> Objects.equals(caller.token(), name))
                        .findFirst();
    }

    public Map<String, Long> quotas() {
        Map<String, Long> quotas = new HashMap<>();
        tokens.forEach(token -> Optional.ofNullable(token.quota)
                .ifPresent(quota -> quotas.put(requireNonNull(token.caller.token()), quota)));
        return quotas;
    }

    private static String signed(String text, byte[] key) {
        return text + "." + new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key).hmacHex(text);
    }

    private static byte[] digest(String secret) {
        return DigestUtils.sha256(secret);
    }
}
