package dev.cloakroom.server.sftp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.journal.audit.AccessRecorder;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.server.access.Tokens;
import dev.cloakroom.server.config.SftpSettings;
import dev.cloakroom.spi.Warnings;
import dev.cloakroom.sql.upload.SenderFileDao.FileName;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.sshd.common.cipher.BuiltinCiphers;
import org.apache.sshd.common.compression.BuiltinCompressions;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.file.nonefs.NoneFileSystemFactory;
import org.apache.sshd.common.keyprovider.KeyPairProvider;
import org.apache.sshd.common.session.Session;
import org.apache.sshd.common.session.SessionListener;
import org.apache.sshd.core.CoreModuleProperties;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.auth.password.UserAuthPasswordFactory;
import org.apache.sshd.server.auth.pubkey.UserAuthPublicKeyFactory;
import org.apache.sshd.server.channel.ChannelSession;
import org.apache.sshd.server.command.Command;
import org.apache.sshd.server.forward.RejectAllForwardingFilter;
import org.apache.sshd.server.subsystem.SubsystemFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An SSH server that offers only uploads, by SFTP and scp. It has no shell and no forwarding. */
public final class SftpServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SftpServer.class);

    /** How much a client may send ahead on each channel. The node holds that in memory while a store is slow. */
    private static final long WINDOW_BYTES = 1 << 20;

    private static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_PENDING_LOGINS_PER_ADDRESS = 32;
    private static final int MAX_PENDING_LOGINS = 256;
    private static final Duration RENAME_WARNING_AGE = Duration.ofHours(1);
    private static final String RENAME_WARNING = "unrenamed SFTP files";

    private final SshServer ssh = SshServer.setUpDefaultServer();
    private final SftpServices services;
    private final Authenticator authenticator;

    public SftpServer(SftpServices services, Supplier<Tokens> tokens, AccessRecorder recorder, Clock clock) {
        this.services = services;
        this.authenticator = new Authenticator(tokens, recorder, clock);
    }

    /** Starts listening. If the settings have no host key, it uses the one in {@code ownKeyFile}, which it creates if needed. */
    public SftpServer start(Path ownKeyFile) throws IOException, GeneralSecurityException {
        SftpSettings settings = services.settings();
        List<KeyPair> keys =
                settings.hostKeys().isEmpty() ? List.of(HostKeyFile.readOrCreate(ownKeyFile)) : settings.hostKeys();
        ssh.setHost(settings.listen().host());
        ssh.setPort(settings.listen().port());
        ssh.setKeyPairProvider(KeyPairProvider.wrap(keys));
        configureTransport();
        configureLogins();
        configureChannels();
        ssh.start();
        LOG.info(
                "SFTP listens on {}:{}, with the host key {}",
                settings.listen().host(),
                ssh.getPort(),
                keys.stream()
                        .map(key -> KeyUtils.getFingerPrint(key.getPublic()))
                        .collect(Collectors.joining(" and ")));
        return this;
    }

    /** Ends the connections that are idle or have lost their token. Call it every second. */
    public void maintain() {
        for (Session session : ssh.getActiveSessions()) {
            if (Authenticator.loginOf(session)
                    .filter(login -> login.isIdleFor(services.settings().idleTimeout())
                            || login.caller().isEmpty())
                    .isPresent()) {
                session.close(true);
            }
        }
    }

    /** Warns of closed files that were never renamed, or whose sender does not know that they were refused. */
    public void warnOfUnrenamedFiles(Warnings warnings, Instant now) {
        List<FileName> waiting = services.files().findUnrenamed(now.minus(RENAME_WARNING_AGE), 1);
        if (waiting.isEmpty()) {
            warnings.clear(RENAME_WARNING);
        } else {
            FileName oldest = waiting.get(0);
            warnings.raise(
                    RENAME_WARNING,
                    "Token " + oldest.token() + " has uploaded " + Json.write(oldest.name()) + " to inbox "
                            + oldest.inbox()
                            + " over an hour ago, and it has not been accepted. Ask the partner to rename it or to send it again, or cancel it under Unfinished.");
        }
    }

    @Override
    public void close() throws IOException {
        ssh.stop(true);
    }

    private void configureTransport() {
        // The JVM runs AES on the processor's instructions. Clients prefer ChaCha20 if it is offered, which is several
        // times slower here.
        ssh.setCipherFactories(List.of(
                BuiltinCiphers.aes128gcm,
                BuiltinCiphers.aes256gcm,
                BuiltinCiphers.aes128ctr,
                BuiltinCiphers.aes256ctr));
        ssh.setCompressionFactories(List.of(BuiltinCompressions.none));
        CoreModuleProperties.SERVER_IDENTIFICATION.set(ssh, "Cloakroom");
        CoreModuleProperties.WINDOW_SIZE.set(ssh, WINDOW_BYTES);
        CoreModuleProperties.NIO2_READ_BUFFER_SIZE.set(ssh, 64 * 1024);
        CoreModuleProperties.TCP_NODELAY.set(ssh, true);
        // The library would count the time that a commit takes as idle, so maintain() applies the timeout.
        CoreModuleProperties.IDLE_TIMEOUT.set(ssh, Duration.ZERO);
        CoreModuleProperties.NIO2_READ_TIMEOUT.set(ssh, Duration.ZERO);
        // A client that stops reading its answers must not keep its thread.
        CoreModuleProperties.WAIT_FOR_SPACE_TIMEOUT.set(ssh, services.settings().idleTimeout());
    }

    private void configureLogins() {
        ssh.setUserAuthFactories(List.of(UserAuthPublicKeyFactory.INSTANCE, UserAuthPasswordFactory.INSTANCE));
        ssh.setPasswordAuthenticator(authenticator::checkPassword);
        ssh.setPublickeyAuthenticator(authenticator::checkKey);
        ssh.addSessionListener(authenticator);
        ssh.addSessionListener(new SessionListener() {
            @Override
            public void sessionCreated(Session session) {
                if (isOverLimit(session)) {
                    session.close(true);
                }
            }
        });
        CoreModuleProperties.AUTH_TIMEOUT.set(ssh, LOGIN_TIMEOUT);
        CoreModuleProperties.MAX_AUTH_REQUESTS.set(ssh, 10);
        CoreModuleProperties.MAX_CONCURRENT_SESSIONS.set(
                ssh, services.settings().maxConnections());
    }

    private boolean isOverLimit(Session next) {
        List<String> pending = ssh.getActiveSessions().stream()
                .filter(session -> !session.isAuthenticated())
                .map(Authenticator::addressOf)
                .toList();
        return pending.size() > MAX_PENDING_LOGINS
                || Collections.frequency(pending, Authenticator.addressOf(next)) > MAX_PENDING_LOGINS_PER_ADDRESS;
    }

    private void configureChannels() {
        ssh.setChannelFactories(
                List.of(new LimitedChannelFactory(services.settings().maxConnections())));
        ssh.setForwardingFilter(RejectAllForwardingFilter.INSTANCE);
        ssh.setFileSystemFactory(NoneFileSystemFactory.INSTANCE);
        CoreModuleProperties.MAX_CONCURRENT_CHANNELS.set(ssh, 10);
        ssh.setCommandFactory((channel, command) -> new ChannelCommand((login, in, out, errors) -> {
            Optional<RemotePath> target = ScpConversation.targetOf(command);
            if (target.isPresent()) {
                return new ScpConversation(new PartnerView(services, login), login, in, out).run(target.get());
            }
            errors.write("This server runs no commands. It only takes uploads.\n".getBytes(UTF_8));
            errors.flush();
            return 1;
        }));
        ssh.setSubsystemFactories(List.of(new SubsystemFactory() {
            @Override
            public String getName() {
                return "sftp";
            }

            @Override
            public Command createSubsystem(ChannelSession channel) {
                return new ChannelCommand((login, in, out, errors) -> {
                    new SftpConversation(new PartnerView(services, login), login, new SftpReplies(out, errors)).run(in);
                    return 0;
                });
            }
        }));
    }
}
