package dev.cloakroom.connectors.sftp;

import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.apache.sshd.client.SshClient;
import org.apache.sshd.client.config.hosts.HostConfigEntryResolver;
import org.apache.sshd.client.keyverifier.KnownHostsServerKeyVerifier;
import org.apache.sshd.client.keyverifier.RejectAllServerKeyVerifier;
import org.apache.sshd.client.session.ClientSession;
import org.apache.sshd.common.NamedFactory;
import org.apache.sshd.common.SshConstants;
import org.apache.sshd.common.SshException;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.future.CancelOption;
import org.apache.sshd.common.keyprovider.KeyIdentityProvider;
import org.apache.sshd.common.signature.Signature;
import org.apache.sshd.core.CoreModuleProperties;

/** Opens sessions with one SSH server. No credentials are sent until the server's host key has been verified. */
final class SshSessions implements AutoCloseable {
    private static final String LOGIN_REJECTED =
            "refuses the login. Check the user in the outlet's url, and its key or password";

    private final SshLogin login;
    private final Duration timeout;
    private final LoginThrottle throttle;
    private final SshClient client = SshClient.setUpDefaultClient();

    SshSessions(SshLogin login, Duration timeout, Clock clock) {
        this.login = login;
        this.timeout = timeout;
        this.throttle = new LoginThrottle(clock, timeout);
        // Ignore ~/.ssh of the user who runs the node.
        client.setHostConfigEntryResolver(HostConfigEntryResolver.EMPTY);
        client.setKeyIdentityProvider(KeyIdentityProvider.EMPTY_KEYS_PROVIDER);
        client.setServerKeyVerifier((session, address, key) -> new KnownHostsServerKeyVerifier(
                        RejectAllServerKeyVerifier.INSTANCE, login.knownHosts())
                .verifyServerKey(session, address, key));
        CoreModuleProperties.IDLE_TIMEOUT.set(client, timeout.multipliedBy(2));
        CoreModuleProperties.NIO2_READ_TIMEOUT.set(client, timeout.multipliedBy(2));
        CoreModuleProperties.NIO_WORKERS.set(client, 2);
        CoreModuleProperties.TCP_NODELAY.set(client, true);
        client.start();
    }

    /**
     * Opens a session and logs in.
     *
     * @param isRetry whether an operator or a rule has retried the delivery, in which case a rejected login may have
     *     been fixed
     */
    ClientSession open(boolean isRetry) throws DeliveryException {
        preferKnownKeyTypes();
        try (LoginThrottle.Permit permit = throttle.acquire(isRetry)) {
            return logIn(permit);
        } catch (LoginThrottle.PausedException e) {
            throw unreachable(
                    LOGIN_REJECTED + ". To keep the account from being locked, the next login is after " + e.until());
        } catch (TimeoutException e) {
            throw unreachable("has not answered another login in time."
                    + " Check that it is running and that the outlet's url is correct");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The node is stopping", e);
        }
    }

    private ClientSession logIn(LoginThrottle.Permit permit) throws DeliveryException {
        ClientSession session;
        try {
            session = client.connect(login.user(), login.host(), login.port())
                    .verify(timeout, CancelOption.CANCEL_ON_TIMEOUT, CancelOption.CANCEL_ON_INTERRUPT)
                    .getSession();
        } catch (IOException | RuntimeException e) {
            throw unreachable("cannot be reached: " + Failures.describe(e)
                    + ". Check that it is running and that the outlet's url is correct");
        }
        try {
            Optional.ofNullable(login.key()).ifPresent(session::addPublicKeyIdentity);
            Optional.ofNullable(login.password()).ifPresent(session::addPasswordIdentity);
            session.auth().verify(timeout);
            permit.recordSuccess();
            return session;
        } catch (IOException | RuntimeException e) {
            session.close(true);
            if (disconnectCode(e) == SshConstants.SSH2_DISCONNECT_NO_MORE_AUTH_METHODS_AVAILABLE) {
                permit.recordFailure();
            }
            throw unreachable(describeLoginFailure(e));
        }
    }

    @Override
    public void close() {
        client.stop();
    }

    /** A server has several host keys, and presents the one whose type the client lists first. */
    private synchronized void preferKnownKeyTypes() throws DeliveryException {
        List<String> known;
        try {
            known = login.knownKeyTypes();
        } catch (IOException | RuntimeException e) {
            throw unreachable("cannot be verified, because knownHosts cannot be read: " + Failures.describe(e));
        }
        List<NamedFactory<Signature>> signatures = new ArrayList<>(client.getSignatureFactories());
        signatures.sort(
                Comparator.comparing(signature -> !known.contains(KeyUtils.getCanonicalKeyType(signature.getName()))));
        client.setSignatureFactories(signatures);
    }

    private String describeLoginFailure(Exception failure) {
        return switch (disconnectCode(failure)) {
            case SshConstants.SSH2_DISCONNECT_HOST_KEY_NOT_VERIFIABLE ->
                "presents a host key that is not in " + login.knownHosts()
                        + ". Ask the server's owner to confirm the key, and add it with ssh-keyscan -p " + login.port()
                        + " "
                        + login.host();
            case SshConstants.SSH2_DISCONNECT_NO_MORE_AUTH_METHODS_AVAILABLE -> LOGIN_REJECTED;
            default -> "aborted the login: " + Failures.describe(failure);
        };
    }

    private static int disconnectCode(Exception failure) {
        return failure instanceof SshException ssh ? ssh.getDisconnectCode() : 0;
    }

    private DeliveryException unreachable(String reason) {
        return DeliveryException.retryable("unreachable", login + " " + reason + ".");
    }
}
