package dev.cloakroom.connectors.sftp;

import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.connectors.common.FileVersions;
import dev.cloakroom.spi.outlet.IdleTimeoutRunner;
import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.routes.ErrorClassifier;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.spi.outlet.DeliveredFiles.DeliveredFile;
import dev.cloakroom.spi.io.RelativePath;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.sshd.client.session.ClientSession;
import org.apache.sshd.sftp.client.SftpClient;
import org.apache.sshd.sftp.client.SftpClientFactory;

/** Delivers to a folder on an SFTP server, at least once. */
public final class SftpOutlet implements Outlet {
    private final Settings settings;
    private final DeliveredFiles files;
    private final SftpTempFiles tempFiles;
    private final SshSessions sessions;
    private final IdleTimeoutRunner timeoutRunner;
    private final Lock renameLock = new ReentrantLock(true);

    /**
     * The server, and how files are named there.
     *
     * @param tempFile whether a file is written under a temporary name, and renamed when it is complete
     */
    public record Settings(
            SshLogin login, FileNameTemplate names, IfExists ifExists, boolean tempFile, Duration idleTimeout) {}

    /** {@code owner} distinguishes this outlet's temporary files from those of any other outlet or node. */
    public SftpOutlet(Settings settings, String owner, DeliveredFiles files) {
        this.settings = settings;
        this.files = files;
        this.tempFiles = new SftpTempFiles(owner);
        this.sessions = new SshSessions(settings.login(), settings.idleTimeout());
        this.timeoutRunner = new IdleTimeoutRunner(settings.login().toString(), settings.idleTimeout());
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException {
        RelativePath target = settings.names().pathFor(attempt.message());
        FileVersions versions = new FileVersions(files, destination(), attempt);
        DeliveredFile earlier = versions.findFromEarlierAttempt().orElse(null);
        if (earlier != null && earlier.isConfirmed()) {
            return SftpUpload.delivered(target, earlier.name(), attempt);
        }
        InputStream bytes = payload.open();
        boolean isRetry = attempt.failures() == 0 && attempt.id().attempt() > 1;
        ClientSession session = sessions.open(isRetry);
        try {
            // Closing the session closes this too, without waiting for the server.
            SftpClient sftp = timeoutRunner.call(
                    bytes, unread -> SftpClientFactory.instance().createSftpClient(session));
            RemoteFolder folder = new RemoteFolder(sftp, settings.login().folder());
            SftpUpload upload = new SftpUpload(settings, folder, timeoutRunner, tempFiles, renameLock, versions);
            return earlier != null && upload.confirm(earlier, payload)
                    ? SftpUpload.delivered(target, earlier.name(), attempt)
                    : upload.send(target, bytes);
        } catch (IOException e) {
            // The library reports a lost connection as a timeout.
            String cause = session.isOpen() ? Failures.describe(e) : "the connection was closed";
            throw DeliveryException.retryable(
                    "io-error", "The folder " + destination() + " cannot be written to: " + cause + ".");
        } finally {
            session.close(true);
        }
    }

    @Override
    public void close() {
        timeoutRunner.close();
        sessions.close();
    }

    private String destination() {
        String folder = settings.login().folder();
        return settings.login() + (folder.startsWith("/") ? folder : "/~/" + folder);
    }
}
