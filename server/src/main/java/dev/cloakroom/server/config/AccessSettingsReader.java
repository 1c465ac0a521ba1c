package dev.cloakroom.server.config;

import dev.cloakroom.common.tls.TlsCertificate;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import java.security.PublicKey;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the settings for tokens and TLS, and checks that listen addresses are safe. No error quotes a secret. */
final class AccessSettingsReader {
    private AccessSettingsReader() {}

    static Tokens tokens(YamlValue value, YamlValue oidc, Set<String> inboxes, Set<String> outlets) {
        List<String> permissions = Stream.of(
                        inboxes.stream().map(inbox -> Caller.SEND + inbox),
                        inboxes.stream().map(inbox -> Caller.RECEIVE + inbox),
                        outlets.stream().map(outlet -> Caller.CONSUME + outlet),
                        Stream.of(Caller.LOG, Caller.READ, Caller.OPERATE, Caller.ADMIN))
                .flatMap(Function.identity())
                .toList();
        Set<String> usedSecrets = new HashSet<>();
        return new Tokens(
                value.asNamedMap((name, token) -> {
                            YamlSection keys = token.asSection("secrets", "sshKeys", "allow", "quota", "expires");
                            List<PublicKey> sshKeys = keys.getOrEmpty("sshKeys").asListOrSingle().stream()
                                    .flatMap(file -> SshKeyReader.publicKeys(file).stream())
                                    .toList();
                            return new Tokens.Token(
                                            name,
                                            (sshKeys.isEmpty()
                                                            ? nonEmptyList(keys.require("secrets"))
                                                            : keys.getOrEmpty("secrets").asListOrSingle().stream())
                                                    .map(secret -> secret(secret, usedSecrets))
                                                    .toList(),
                                            sshKeys,
                                            nonEmptyList(keys.require("allow"))
                                                    .map(word -> word.oneOf(permissions))
                                                    .collect(Collectors.toSet()),
                                            keys.get("quota")
                                                    .map(quota -> quota.parse(UnitParser::parseSize))
                                                    .orElse(null))
                                    .expiringAt(keys.get("expires")
                                            .map(date -> date.parse(AccessSettingsReader::expiry))
                                            .orElse(Instant.MAX));
                        })
                        .values(),
                oidc.isEmpty() ? null : OidcReader.read(oidc, permissions),
                Instant.now());
    }

    /** A date is the last day on which the token works, in UTC. */
    private static Instant expiry(String text) {
        try {
            return text.contains("T")
                    ? OffsetDateTime.parse(text).toInstant()
                    : LocalDate.parse(text)
                            .plusDays(1)
                            .atStartOfDay(ZoneOffset.UTC)
                            .toInstant();
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "must be a date such as 2027-06-30, or a time such as 2027-06-30T18:00:00+02:00", e);
        }
    }

    static TlsCertificate tls(YamlValue value) {
        return TlsCertificate.read(value.asSection("certificate", "key"));
    }

    /**
     * Returns the address if it is safe. Throws {@link IllegalArgumentException} if other machines could reach it while
     * the node has no tokens, or if tokens would cross a network unencrypted.
     *
     * @param section the section that has the address and its {@code behindTlsProxy}
     */
    static ListenAddress requireSafeAddress(
            ListenAddress listen, YamlSection section, boolean hasTokens, boolean hasTls) {
        boolean isBehindProxy =
                section.get("behindTlsProxy").map(YamlValue::asBoolean).orElse(false);
        if (ListenAddress.isLoopback(listen.host())) {
            return listen;
        }
        if (!hasTokens) {
            throw new IllegalArgumentException(
                    "must be on loopback, such as 127.0.0.1:8750, unless the configuration has tokens");
        }
        if (!hasTls && !isBehindProxy) {
            throw new IllegalArgumentException(
                    "is not on loopback and has no TLS, so tokens would cross the network in the"
                            + " clear. Set tls. If a proxy terminates TLS,"
                            + " set behindTlsProxy: true in the same section as listen");
        }
        return listen;
    }

    static Stream<YamlValue> nonEmptyList(YamlValue list) {
        if (list.asListOrSingle().isEmpty()) {
            throw list.error("is empty");
        }
        return list.asListOrSingle().stream();
    }

    private static String secret(YamlValue value, Set<String> usedSecrets) {
        String secret = value.asString();
        if (secret.length() < Tokens.MIN_SECRET_LENGTH) {
            throw value.error("is too short. A secret has at least " + Tokens.MIN_SECRET_LENGTH
                    + " characters; openssl rand -hex 24 generates one");
        }
        if (!secret.matches("[!-~]+")) {
            throw value.error("must be ASCII, with no space or line break");
        }
        if (!usedSecrets.add(secret)) {
            throw value.error("is used twice");
        }
        return secret;
    }
}
