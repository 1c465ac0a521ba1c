package dev.cloakroom.connectors.sftp;

import dev.cloakroom.connectors.common.OverwriteOrderGuard;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.spi.outlet.DeliveredFiles.DeliveredFile;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.IdleTimeoutRunner;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.sshd.client.session.ClientSession;
import org.apache.sshd.sftp.client.SftpClient;
import org.apache.sshd.sftp.client.SftpClientFactory;

/** Delivers to a folder on an SFTP server, at least once. */
final class SftpOutlet implements Outlet {
    private final SftpOutletDefinition settings;
    private final DeliveredFiles files;
    private final SftpTempFiles tempFiles;
    private final SshSessions sessions;
    private final IdleTimeoutRunner timeoutRunner;
    private final Lock renameLock = new ReentrantLock(true);

    /** {@code owner} distinguishes this outlet's temporary files from those of any other outlet or node. */
    SftpOutlet(SftpOutletDefinition settings, String owner, DeliveredFiles files, Clock clock) {
        this.settings = settings;
        this.files = files;
        this.tempFiles = new SftpTempFiles(owner);
        this.sessions = new SshSessions(settings.login(), settings.maxIdleTime(), clock);
        this.timeoutRunner = new IdleTimeoutRunner(settings.login().toString(), settings.maxIdleTime());
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException {
        RelativePath target = settings.fileName().pathFor(attempt.message());
        OverwriteOrderGuard versions = new OverwriteOrderGuard(files, destination(), attempt);
        DeliveredFile earlier = versions.findFromEarlierAttempt().orElse(null);
        if (earlier != null && earlier.isConfirmed()) {
            return SftpResults.delivered(target, earlier.name());
        }
        InputStream bytes = payload.open();
        boolean isRetry = attempt.failures() == 0 && attempt.id().attempt() > 1;
        ClientSession session = sessions.open(isRetry);
        try {
            // Closing the session closes this too, without waiting for the server.
            SftpClient sftp = timeoutRunner.call(
                    bytes, unread -> SftpClientFactory.instance().createSftpClient(session));
            SftpFolder folder = new SftpFolder(sftp, settings.login().folder());
            SftpRequestTimeouts requests = new SftpRequestTimeouts(timeoutRunner);
            SftpRename rename = new SftpRename(settings, folder, requests, tempFiles, renameLock, versions);
            SftpUpload upload = new SftpUpload(settings, folder, requests, tempFiles, rename, versions);
            return earlier != null && upload.confirm(earlier, payload)
                    ? SftpResults.delivered(target, earlier.name())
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
