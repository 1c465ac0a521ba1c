package dev.cloakroom.connectors.sftp;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.security.KeyPair;

/** Reads the login settings of an SFTP outlet. No error quotes its URL, which may hold a password. */
final class SshLoginReader {
    private SshLoginReader() {}

    static SshLogin read(ConfigSection outlet) {
        URI url = outlet.require("url").parse(SshLoginReader::url);
        ConfigValue knownHosts = outlet.require("knownHosts");
        if (!Files.isReadable(knownHosts.asPath())) {
            throw knownHosts.error(
                    "cannot be read. Create it with ssh-keyscan, and ask the server's owner to confirm the key");
        }
        String passphrase = outlet.get("passphrase").map(ConfigValue::asString).orElse(null);
        KeyPair key = outlet.get("key")
                .map(file -> file.parse(unused -> SshLogin.readKey(file.asInputFile(), passphrase)))
                .orElse(null);
        String password = outlet.get("password").map(ConfigValue::asString).orElse(null);
        if (key == null && password == null) {
            throw outlet.require("url").error("also needs the setting key or password");
        }
        String folder = url.getPath().replaceFirst("^/~(/|$)", "");
        return new SshLogin(
                url.getUserInfo(),
                url.getHost().replaceAll("[\\[\\]]", ""),
                url.getPort() < 0 ? 22 : url.getPort(),
                folder.isEmpty() ? "." : folder,
                knownHosts.asPath(),
                key,
                password);
    }

    private static URI url(String text) {
        try {
            URI url = new URI(text);
            if (String.valueOf(url.getRawUserInfo()).contains(":")) {
                throw new IllegalArgumentException("must not contain a password. Use the setting password");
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
            // Reported below, without quoting the URL.
        }
        throw new IllegalArgumentException("must be a percent-encoded URL such as sftp://user@host:22/in");
    }
}
