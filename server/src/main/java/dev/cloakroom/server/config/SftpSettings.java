package dev.cloakroom.server.config;

import java.security.KeyPair;
import java.time.Duration;
import java.util.List;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/**
 * The settings of the SFTP server.
 *
 * @param hostKeys empty to use the key in the data folder
 * @param temporaryNames the patterns of the names under which a file is not committed
 */
public record SftpSettings(
        ListenAddress listen,
        List<KeyPair> hostKeys,
        Duration idleTimeout,
        int maxConnections,
        List<String> temporaryNames) {
    /** The names that WinSCP, rclone, lftp and most scripts use. */
    private static final List<String> DEFAULT_TEMPORARY_NAMES =
            List.of(".*", "*.filepart", "*.partial", "*.part", "*.tmp");

    static SftpSettings read(YamlValue value, boolean hasTokens, Duration httpIdleTimeout) {
        YamlSection sftp = value.asSection("listen", "hostKey", "idleTimeout", "maxConnections", "temporaryNames");
        if (!hasTokens) {
            throw value.error("needs tokens, because each SFTP user is a token");
        }
        return new SftpSettings(
                sftp.require("listen").parse(ListenAddress::parse),
                sftp.getOrEmpty("hostKey").asListOrSingle().stream()
                        .map(SshKeyReader::hostKey)
                        .toList(),
                sftp.get("idleTimeout").map(YamlValue::asPositiveDuration).orElse(httpIdleTimeout),
                sftp.get("maxConnections").map(max -> max.asPositiveInt(10_000)).orElse(32),
                sftp.get("temporaryNames")
                        .map(names -> names.asListOrSingle().stream()
                                .map(YamlValue::asString)
                                .toList())
                        .orElse(DEFAULT_TEMPORARY_NAMES));
    }

    public boolean isTemporary(String name) {
        return temporaryNames.stream()
                .anyMatch(pattern -> FilenameUtils.wildcardMatch(name, pattern, IOCase.INSENSITIVE));
    }

    /** Omits the private keys. */
    @Override
    public String toString() {
        return "SFTP at " + listen;
    }
}
