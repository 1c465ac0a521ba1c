package dev.cloakroom.routes.outlet;

import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.Outlet;
import dev.cloakroom.routes.Refusal;
import dev.cloakroom.routes.outlet.FileNames.IfExists;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.staging.folder.Target;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.sshd.client.session.ClientSession;
import org.apache.sshd.sftp.client.SftpClient;
import org.apache.sshd.sftp.client.SftpClientFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers to a folder on an SFTP server, at least once. A file gets its name only when it is whole. */
public final class SftpOutlet implements Outlet {
    private static final Logger LOG = LoggerFactory.getLogger(SftpOutlet.class);

    /** Shared, since an outlet whose settings have changed runs beside its predecessor for a while. */
    private static final Set<String> PARTS_IN_USE = ConcurrentHashMap.newKeySet();

    private final Settings settings;
    private final String partPrefix;
    private final SshSessions sessions;
    private final Watchdog watchdog;

    /** A crash or a broken connection may have left a temporary file. */
    private final AtomicBoolean mayHaveLitter = new AtomicBoolean(true);

    /** The server, and how files are named there. */
    public record Settings(SshLogin login, FileNames names, IfExists ifExists, Duration idleTimeout) {}

    /** The owner tells this outlet's temporary files from those of any other outlet or node. */
    public SftpOutlet(Settings settings, String owner) {
        this.settings = settings;
        this.partPrefix = ".cloakroom." + owner + ".";
        this.sessions = new SshSessions(settings.login(), settings.idleTimeout());
        this.watchdog = new Watchdog(settings.login().toString(), settings.idleTimeout());
    }

    @Override
    public Sent send(Attempt attempt, Payload payload) throws Refusal {
        Target target = settings.names().of(attempt.message());
        InputStream bytes = payload.open();
        ClientSession session = sessions.open();
        String part = partPrefix + UUID.randomUUID() + ".part";
        PARTS_IN_USE.add(part);
        try {
            watchdog.run(bytes, watched -> upload(session, watched, part, target, attempt));
            return Written.FOR_GOOD;
        } catch (Refusal refusal) {
            mayHaveLitter.set(true);
            throw refusal;
        } finally {
            session.close(true);
            PARTS_IN_USE.remove(part);
        }
    }

    @Override
    public void close() {
        watchdog.close();
        sessions.close();
    }

    private void upload(ClientSession session, InputStream payload, String part, Target target, Attempt attempt)
            throws Refusal {
        try (SftpClient sftp = SftpClientFactory.instance().createSftpClient(session)) {
            RemoteFolder folder = new RemoteFolder(sftp, settings.login().folder());
            if (folder.isMissing()) {
                throw Refusal.forNow(
                        "folder-missing",
                        "The folder " + where() + " is missing. Have it created, or mend the outlet's url.");
            }
            if (settings.ifExists() == IfExists.FAIL && folder.contains(target)) {
                throw FileNames.taken(target, where());
            }
            removeLitter(folder);
            try {
                folder.write(part, payload, attempt.message().size());
                if (!place(folder, part, target, attempt)) {
                    throw FileNames.taken(target, where());
                }
            } catch (IOException | Refusal e) {
                folder.removeIfPossible(part);
                throw e;
            }
        } catch (IOException | UncheckedIOException e) {
            throw Refusal.forNow(
                    "io-error", "The folder " + where() + " cannot be written to: " + Faults.describe(e) + ".");
        }
    }

    /** One at a time, because not every server refuses to rename onto a file that has just appeared. */
    private synchronized boolean place(RemoteFolder folder, String part, Target target, Attempt attempt)
            throws IOException {
        return switch (settings.ifExists()) {
            case FAIL -> folder.renameIfFree(part, target);
            case OVERWRITE -> folder.renameOver(part, target);
            case RENAME ->
                folder.renameIfFree(part, target)
                        || folder.renameIfFree(
                                part, FileNames.withId(target, attempt.message().id()))
                        || folder.renameOver(
                                part, FileNames.withId(target, attempt.turn().deliveryId()));
        };
    }

    private void removeLitter(RemoteFolder folder) {
        if (mayHaveLitter.getAndSet(false)) {
            try {
                folder.names(partPrefix).stream()
                        .filter(name -> !PARTS_IN_USE.contains(name))
                        .forEach(folder::removeIfPossible);
            } catch (IOException | RuntimeException e) {
                LOG.debug("{} cannot be listed, as is usual for a drop box", where(), e);
            }
        }
    }

    private String where() {
        String folder = settings.login().folder();
        return settings.login() + (folder.startsWith("/") ? folder : "/~/" + folder);
    }
}
