package dev.cloakroom.e2e;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.config.keys.writer.openssh.OpenSSHKeyPairResourceWriter;
import org.apache.sshd.common.file.virtualfs.VirtualFileSystemFactory;
import org.apache.sshd.common.keyprovider.KeyPairProvider;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.session.ServerSession;
import org.apache.sshd.sftp.server.FileHandle;
import org.apache.sshd.sftp.server.SftpEventListener;
import org.apache.sshd.sftp.server.SftpSubsystemFactory;

/** An SFTP server on loopback. It writes the files {@code known_hosts} and {@code id} for its client. */
final class Bank implements AutoCloseable {
    static final String PASSWORD = "bank-secret";

    final Path folder;
    final List<String> passwordsHeard = new CopyOnWriteArrayList<>();
    final Set<String> namesWrittenTo = ConcurrentHashMap.newKeySet();
    volatile boolean frozen;

    private final SshServer server = SshServer.setUpDefaultServer();

    Bank(Path home) throws Exception {
        folder = Files.createDirectories(home.resolve("bank/in"));
        KeyPair hostKey = newKey();
        KeyPair userKey = newKey();
        server.setHost("127.0.0.1");
        server.setKeyPairProvider(
                KeyPairProvider.wrap(KeyUtils.generateKeyPair(KeyPairProvider.ECDSA_SHA2_NISTP256, 256), hostKey));
        server.setPublickeyAuthenticator((user, key, session) -> KeyUtils.compareKeys(key, userKey.getPublic()));
        server.setPasswordAuthenticator(
                (user, password, session) -> passwordsHeard.add(password) && password.equals(PASSWORD));
        server.setFileSystemFactory(new VirtualFileSystemFactory(folder.getParent()));
        SftpSubsystemFactory sftp = new SftpSubsystemFactory();
        sftp.addSftpEventListener(new SftpEventListener() {
            @Override
            public void writing(
                    ServerSession session,
                    String id,
                    FileHandle file,
                    long offset,
                    byte[] bytes,
                    int from,
                    int length) {
                namesWrittenTo.add(file.getFile().getFileName().toString());
                if (frozen) {
                    await().until(() -> !frozen);
                }
            }
        });
        server.setSubsystemFactories(List.of(sftp));
        server.start();
        Files.writeString(home.resolve("known_hosts"), knownAs(hostKey));
        try (OutputStream out = Files.newOutputStream(home.resolve("id"))) {
            OpenSSHKeyPairResourceWriter.INSTANCE.writePrivateKey(userKey, "", null, out);
        }
    }

    static KeyPair newKey() throws GeneralSecurityException {
        return KeyUtils.generateKeyPair(KeyPairProvider.SSH_ED25519, 256);
    }

    /** A line of {@code known_hosts}. */
    String knownAs(KeyPair key) {
        return "[127.0.0.1]:" + server.getPort() + " " + PublicKeyEntry.toString(key.getPublic()) + "\n";
    }

    String url() {
        return "sftp://acme@127.0.0.1:" + server.getPort() + "/in";
    }

    @Override
    public void close() throws IOException {
        server.stop(true);
    }
}
