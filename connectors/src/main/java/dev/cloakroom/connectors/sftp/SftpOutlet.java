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
            throw unwritable(session, e);
        } finally {
            session.close(true);
        }
    }

    /** Without temporary files, the server may take any new file for a delivery, so none is created. */
    @Override
    public String test() throws DeliveryException {
        ClientSession session = sessions.open(true);
        try {
            SftpRequestTimeouts requests = new SftpRequestTimeouts(timeoutRunner);
            SftpFolder folder = new SftpFolder(
                    requests.call(() -> SftpClientFactory.instance().createSftpClient(session)),
                    settings.login().folder());
            if (requests.call(folder::isMissing)) {
                throw SftpResults.folderMissing(destination());
            }
            if (!settings.tempFile()) {
                return "The node has logged in to " + destination()
                        + ". With tempFile: false, only a delivery can check write access.";
            }
            requests.run(() -> tempFiles.checkCreateAndRename(folder));
            return "The node has logged in to " + destination() + ", and has created and renamed a temporary file.";
        } catch (IOException e) {
            throw unwritable(session, e);
        } finally {
            session.close(true);
        }
    }

    private DeliveryException unwritable(ClientSession session, IOException failure) {
        // The library reports a lost connection as a timeout.
        String cause = session.isOpen() ? Failures.describe(failure) : "the connection was closed";
        return DeliveryException.retryable(
                "io-error", "The folder " + destination() + " cannot be written to: " + cause + ".");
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
