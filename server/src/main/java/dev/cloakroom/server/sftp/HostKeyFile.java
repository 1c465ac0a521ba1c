package dev.cloakroom.server.sftp;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.Iterator;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.writer.openssh.OpenSSHKeyPairResourceWriter;
import org.apache.sshd.common.keyprovider.FileKeyPairProvider;
import org.apache.sshd.common.keyprovider.KeyPairProvider;

/** The host key that a node makes for itself. */
final class HostKeyFile {
    private HostKeyFile() {}

    static KeyPair readOrCreate(Path file) throws IOException, GeneralSecurityException {
        if (Files.notExists(file)) {
            // A temporary file is readable only by its owner.
            Path fresh = Files.createTempFile(requireNonNull(file.getParent()), "host-key", null);
            try (OutputStream out = Files.newOutputStream(fresh)) {
                OpenSSHKeyPairResourceWriter.INSTANCE.writePrivateKey(
                        KeyUtils.generateKeyPair(KeyPairProvider.SSH_ED25519, 256), "cloakroom", null, out);
            }
            DurableFiles.sync(fresh);
            DurableFiles.renameIfAbsent(fresh, file);
            DurableFiles.sync(file.getParent());
        }
        Iterator<KeyPair> keys = new FileKeyPairProvider(file).loadKeys(null).iterator();
        if (!keys.hasNext()) {
            throw new IOException(file + " holds no host key");
        }
        return keys.next();
    }
}
