package dev.cloakroom.connectors.sftp;

import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.connectors.common.InMemoryDeliveredFiles;
import dev.cloakroom.contracts.TestOutletContext;
import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.spi.outlet.Outlet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.file.virtualfs.VirtualFileSystemFactory;
import org.apache.sshd.common.keyprovider.KeyPairProvider;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.session.ServerSession;
import org.apache.sshd.sftp.server.Handle;
import org.apache.sshd.sftp.server.SftpEventListener;
import org.apache.sshd.sftp.server.SftpSubsystemFactory;

/** An SFTP server on loopback. The user's home is its root, which has the folder {@code in}. */
final class TestSftpServer {
    private static final String PASSWORD = "test-password";

    final InMemoryDeliveredFiles deliveredFiles = new InMemoryDeliveredFiles();
    final List<String> openedNames = new CopyOnWriteArrayList<>();
    final Path folder;

    private final Path knownHosts;
    private final KeyPair hostKey;
    private SshServer server;
    private int port;

    TestSftpServer(Path home) throws Exception {
        folder = Files.createDirectories(home.resolve("root/in"));
        hostKey = KeyUtils.generateKeyPair(KeyPairProvider.ECDSA_SHA2_NISTP256, 256);
        start();
        knownHosts = Files.writeString(
                home.resolve("known_hosts"),
                "[127.0.0.1]:" + port + " " + PublicKeyEntry.toString(hostKey.getPublic()));
    }

    /** After a stop, it listens on the same port again. */
    void start() throws IOException {
        SftpSubsystemFactory sftp = new SftpSubsystemFactory();
        sftp.addSftpEventListener(new SftpEventListener() {
            @Override
            public void opening(ServerSession session, String id, Handle handle) {
                openedNames.add(String.valueOf(handle.getFile().getFileName()));
            }
        });
        server = SshServer.setUpDefaultServer();
        server.setHost("127.0.0.1");
        server.setPort(port);
        server.setKeyPairProvider(KeyPairProvider.wrap(hostKey));
        server.setPasswordAuthenticator((user, password, session) -> password.equals(PASSWORD));
        server.setFileSystemFactory(new VirtualFileSystemFactory(folder.getParent()));
        server.setSubsystemFactories(List.of(sftp));
        server.start();
        port = server.getPort();
    }

    void stop() throws IOException {
        server.stop(true);
    }

    SshLogin login(String path) {
        return new SshLogin("acme", "127.0.0.1", port, path, knownHosts, null, PASSWORD);
    }

    /** Opens the outlet {@code out} of the node {@code test}. */
    Outlet newOutlet(String path, IfExists ifExists, boolean tempFile) {
        return new SftpOutletDefinition(
                        login(path),
                        new FileNameTemplate("{name}", ZoneOffset.UTC),
                        ifExists,
                        tempFile,
                        Duration.ofMinutes(1))
                .open(new TestOutletContext() {
                    @Override
                    public DeliveredFiles deliveredFiles() {
                        return deliveredFiles;
                    }
                });
    }
}
