package dev.cloakroom.e2e;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.io.function.IOConsumer;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.config.keys.writer.openssh.OpenSSHKeyPairResourceWriter;
import org.apache.sshd.common.file.virtualfs.VirtualFileSystemFactory;
import org.apache.sshd.common.keyprovider.KeyPairProvider;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.session.ServerSession;
import org.apache.sshd.sftp.common.SftpConstants;
import org.apache.sshd.sftp.server.FileHandle;
import org.apache.sshd.sftp.server.SftpEventListener;
import org.apache.sshd.sftp.server.SftpFileSystemAccessor;
import org.apache.sshd.sftp.server.SftpSubsystemFactory;
import org.apache.sshd.sftp.server.SftpSubsystemProxy;

/** An SFTP server on loopback. It writes the files {@code known_hosts} and {@code id} for its client. */
final class LocalSftpServer implements AutoCloseable {
    static final String PASSWORD = "bank-secret";

    final Path folder;
    final List<String> passwordsReceived = new CopyOnWriteArrayList<>();
    final Set<String> namesWrittenTo = ConcurrentHashMap.newKeySet();
    volatile boolean frozen;

    /** The denied operations: stat, read, write, reopen, hidden (create a hidden file), rename or remove. */
    final Set<String> denied = ConcurrentHashMap.newKeySet();

    /** Whether a plain rename replaces an existing file, which violates the protocol. */
    volatile boolean renameReplaces;

    /** Runs once, after the next rename and before its response. */
    final AtomicReference<IOConsumer<ServerSession>> afterRename = new AtomicReference<>();

    final AtomicLong bytesWritten = new AtomicLong();

    private final SshServer server = SshServer.setUpDefaultServer();

    LocalSftpServer(Path home) throws Exception {
        folder = Files.createDirectories(home.resolve("bank/in"));
        KeyPair hostKey = newKey();
        KeyPair userKey = newKey();
        server.setHost("127.0.0.1");
        server.setKeyPairProvider(
                KeyPairProvider.wrap(KeyUtils.generateKeyPair(KeyPairProvider.ECDSA_SHA2_NISTP256, 256), hostKey));
        server.setPublickeyAuthenticator((user, key, session) -> KeyUtils.compareKeys(key, userKey.getPublic()));
        server.setPasswordAuthenticator(
                (user, password, session) -> passwordsReceived.add(password) && password.equals(PASSWORD));
        server.setFileSystemFactory(new VirtualFileSystemFactory(folder.getParent()));
        SftpSubsystemFactory sftp = new SftpSubsystemFactory();
        sftp.addSftpEventListener(new SftpEventListener() {
            @Override
            public void writing(
                    ServerSession session, String id, FileHandle file, long offset, byte[] bytes, int from, int length)
                    throws IOException {
                if (denied.contains("write")) {
                    throw new AccessDeniedException("write");
                }
                namesWrittenTo.add(file.getFile().getFileName().toString());
                bytesWritten.addAndGet(length);
                if (frozen) {
                    await().until(() -> !frozen);
                }
            }
        });
        sftp.setFileSystemAccessor(new RestrictedAccessor());
        server.setSubsystemFactories(List.of(sftp));
        server.start();
        Files.writeString(home.resolve("known_hosts"), knownHostsLine(hostKey));
        try (OutputStream out = Files.newOutputStream(home.resolve("id"))) {
            OpenSSHKeyPairResourceWriter.INSTANCE.writePrivateKey(userKey, "", null, out);
        }
    }

    private final class RestrictedAccessor implements SftpFileSystemAccessor {
        @Override
        public LinkOption[] resolveFileAccessLinkOptions(
                SftpSubsystemProxy subsystem, Path file, int command, String extension, boolean followLinks)
                throws IOException {
            require(command != SftpConstants.SSH_FXP_STAT && command != SftpConstants.SSH_FXP_OPENDIR, "stat");
            return SftpFileSystemAccessor.super.resolveFileAccessLinkOptions(
                    subsystem, file, command, extension, followLinks);
        }

        @Override
        public SeekableByteChannel openFile(
                SftpSubsystemProxy subsystem,
                FileHandle handle,
                Path file,
                String id,
                Set<? extends OpenOption> options,
                FileAttribute<?>... attributes)
                throws IOException {
            boolean writes = options.contains(StandardOpenOption.WRITE);
            require(writes, "read");
            require(!writes || Files.notExists(file), "reopen");
            require(!file.getFileName().toString().startsWith("."), "hidden");
            return SftpFileSystemAccessor.super.openFile(subsystem, handle, file, id, options, attributes);
        }

        @Override
        public void renameFile(SftpSubsystemProxy subsystem, Path from, Path to, Collection<CopyOption> options)
                throws IOException {
            require(false, "rename");
            SftpFileSystemAccessor.super.renameFile(
                    subsystem, from, to, renameReplaces ? List.of(StandardCopyOption.REPLACE_EXISTING) : options);
            IOConsumer<ServerSession> action = afterRename.getAndSet(null);
            if (action != null) {
                action.accept(subsystem.getServerSession());
            }
        }

        @Override
        public void removeFile(SftpSubsystemProxy subsystem, Path file, boolean isFolder) throws IOException {
            require(false, "remove");
            SftpFileSystemAccessor.super.removeFile(subsystem, file, isFolder);
        }

        private void require(boolean isExempt, String right) throws AccessDeniedException {
            if (!isExempt && denied.contains(right)) {
                throw new AccessDeniedException(right);
            }
        }
    }

    static KeyPair newKey() throws GeneralSecurityException {
        return KeyUtils.generateKeyPair(KeyPairProvider.SSH_ED25519, 256);
    }

    /** Returns the line of {@code known_hosts} that gives this server the key. */
    String knownHostsLine(KeyPair key) {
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
