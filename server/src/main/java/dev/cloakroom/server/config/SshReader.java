package dev.cloakroom.server.config;

import dev.cloakroom.routes.outlet.SshLogin;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.security.KeyPair;

/** The keys with which an SFTP outlet logs in. No error quotes its URL, which may hold a password. */
final class SshReader {
    private SshReader() {}

    static SshLogin login(Section outlet) {
        URI url = outlet.require("url").as(SshReader::url);
        Value knownHosts = outlet.require("knownHosts");
        if (!Files.isReadable(knownHosts.file())) {
            throw knownHosts.wrong(
                    "cannot be read. Make it with ssh-keyscan, and have the server's owner confirm the key");
        }
        String passphrase = outlet.get("passphrase").map(Value::text).orElse(null);
        KeyPair key = outlet.get("key")
                .map(file -> file.as(unused -> SshLogin.readKey(file.file(), passphrase)))
                .orElse(null);
        String password = outlet.get("password").map(Value::text).orElse(null);
        if (key == null && password == null) {
            throw outlet.require("url").wrong("needs a key or a password beside it");
        }
        String belowHome = url.getPath().replaceFirst("^/~(/|$)", "");
        return new SshLogin(
                url.getUserInfo(),
                url.getHost().replaceAll("[\\[\\]]", ""),
                url.getPort() < 0 ? 22 : url.getPort(),
                belowHome.isEmpty() ? "." : belowHome,
                knownHosts.file(),
                key,
                password);
    }

    private static URI url(String text) {
        try {
            URI url = new URI(text);
            if (String.valueOf(url.getRawUserInfo()).contains(":")) {
                throw new IllegalArgumentException("must not hold a password. Give it as password");
            }
            if ("sftp".equalsIgnoreCase(url.getScheme())
                    && url.getUserInfo() != null
                    && url.getHost() != null
                    && url.getPort() <= 65_535
                    && url.getQuery() == null
                    && url.getFragment() == null) {
                return url;
            }
        } catch (URISyntaxException e) {
            // Said below, without the text.
        }
        throw new IllegalArgumentException("must be a percent-encoded URL such as sftp://user@host:22/in");
    }
}
