package dev.cloakroom.server.config;

import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tls;
import dev.cloakroom.server.access.Tokens;
import java.security.cert.Certificate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the settings for tokens and TLS, and checks that listen addresses are safe. No error quotes a secret. */
final class AccessReader {
    private AccessReader() {}

    static Tokens tokens(Value value, Set<String> inboxes, Set<String> outlets) {
        List<String> permissions = Stream.of(
                        inboxes.stream().map(inbox -> Caller.SEND + inbox),
                        outlets.stream().map(outlet -> Caller.CONSUME + outlet),
                        Stream.of(Caller.LOG, Caller.READ, Caller.OPERATE, Caller.ADMIN))
                .flatMap(Function.identity())
                .toList();
        Set<String> usedSecrets = new HashSet<>();
        return new Tokens(value.named((name, token) -> {
                    Section keys = token.section("secrets", "allow", "quota");
                    return new Tokens.Token(
                            name,
                            nonEmptyList(keys.require("secrets"))
                                    .map(secret -> secret(secret, usedSecrets))
                                    .toList(),
                            nonEmptyList(keys.require("allow"))
                                    .map(word -> word.oneOf(permissions))
                                    .collect(Collectors.toSet()),
                            keys.get("quota")
                                    .map(quota -> quota.as(Quantities::size))
                                    .orElse(null));
                })
                .values());
    }

    static Tls tls(Value value) {
        Section tls = value.section("certificate", "key");
        Value certificate = tls.require("certificate");
        Value key = tls.require("key");
        List<Certificate> chain = certificate.as(unused -> Tls.readChain(certificate.file()));
        return key.as(unused -> new Tls(chain, Tls.readKey(key.file())));
    }

    /**
     * Returns the address if it is safe. Throws {@link IllegalArgumentException} if other machines could reach it while
     * the node has no tokens, or if tokens would cross a network unencrypted.
     *
     * @param section the section that has the address and its {@code behindTlsProxy}
     */
    static Listen allowed(Listen listen, Section section, boolean hasTokens, boolean hasTls) {
        boolean isBehindProxy = section.get("behindTlsProxy").map(Value::flag).orElse(false);
        if (Listen.isLoopback(listen.host())) {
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

    private static Stream<Value> nonEmptyList(Value list) {
        if (list.oneOrMore().isEmpty()) {
            throw list.wrong("is empty");
        }
        return list.oneOrMore().stream();
    }

    private static String secret(Value value, Set<String> usedSecrets) {
        String secret = value.text();
        if (secret.length() < Tokens.SHORTEST_SECRET) {
            throw value.wrong("is too short. A secret has at least " + Tokens.SHORTEST_SECRET
                    + " characters; openssl rand -hex 24 generates one");
        }
        if (!secret.matches("[!-~]+")) {
            throw value.wrong("must be ASCII, with no space or line break");
        }
        if (!usedSecrets.add(secret)) {
            throw value.wrong("is used twice");
        }
        return secret;
    }
}
