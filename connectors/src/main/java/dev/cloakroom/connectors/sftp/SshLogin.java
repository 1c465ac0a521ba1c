package dev.cloakroom.connectors.sftp;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.util.List;
import org.apache.sshd.client.config.hosts.KnownHostEntry;
import org.apache.sshd.common.config.keys.FilePasswordProvider;
import org.apache.sshd.common.keyprovider.FileKeyPairProvider;
import org.jspecify.annotations.Nullable;

/**
 * The server, account and credentials with which an SFTP outlet logs in.
 *
 * @param folder an absolute path, or one relative to the user's home folder
 */
public record SshLogin(
        String user,
        String host,
        int port,
        String folder,
        Path knownHosts,
        @Nullable KeyPair key,
        @Nullable String password) {
    /** Reads a private key. Throws {@link IllegalArgumentException} with a message that quotes no part of the key. */
    public static KeyPair readKey(Path file, @Nullable String passphrase) {
        if (!Files.isReadable(file)) {
            throw new IllegalArgumentException("cannot be read: " + file + " is missing, or this user may not read it");
        }
        FileKeyPairProvider keys = new FileKeyPairProvider(file);
        keys.setPasswordFinder(passphrase == null ? FilePasswordProvider.EMPTY : FilePasswordProvider.of(passphrase));
        try {
            return requireNonNull(keys.loadKeys(null).iterator().next());
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "is not a private key in OpenSSH or PEM format, or its passphrase is missing or wrong");
        }
    }

    /**
     * Returns the key types that the known-hosts file lists for this host. The file is read each time, so fixing it
     * needs no restart.
     */
    List<String> knownKeyTypes() throws IOException {
        return KnownHostEntry.readKnownHostEntries(knownHosts).stream()
                .filter(entry -> entry.isHostMatch(host, port))
                .map(entry -> entry.getKeyEntry().getKeyType())
                .toList();
    }

    @Override
    public String toString() {
        return "sftp://" + user + "@" + host + ":" + port;
    }
}
