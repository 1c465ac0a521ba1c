package dev.cloakroom.routes.outlet;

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
 * Where and as whom an SFTP outlet logs in.
 *
 * @param folder absolute, or else below the user's home
 */
public record SshLogin(
        String user,
        String host,
        int port,
        String folder,
        Path knownHosts,
        @Nullable KeyPair key,
        @Nullable String password) {
    /** Reads a private key. Throws {@link IllegalArgumentException}, without quoting any of it. */
    public static KeyPair readKey(Path file, @Nullable String passphrase) {
        if (!Files.isReadable(file)) {
            throw new IllegalArgumentException("cannot be read: " + file + " is missing or closed to this user");
        }
        FileKeyPairProvider keys = new FileKeyPairProvider(file);
        keys.setPasswordFinder(passphrase == null ? FilePasswordProvider.EMPTY : FilePasswordProvider.of(passphrase));
        try {
            return requireNonNull(keys.loadKeys(null).iterator().next());
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "is not a private key in OpenSSH's or PEM's form, or needs its right passphrase");
        }
    }

    /** The types of the keys by which the file knows this host. It is read anew, so that mending it needs no restart. */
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
