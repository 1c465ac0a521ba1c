package dev.cloakroom.server.sftp;

import dev.cloakroom.journal.audit.AccessRecorder;
import dev.cloakroom.journal.audit.Actor;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import java.net.InetSocketAddress;
import java.security.PublicKey;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.sshd.common.AttributeRepository.AttributeKey;
import org.apache.sshd.common.session.Session;
import org.apache.sshd.common.session.SessionListener;
import org.apache.sshd.server.auth.AsyncAuthException;
import org.apache.sshd.server.session.ServerSession;

/** Logs partners in with their tokens, and delays each rejection. */
final class Authenticator implements SessionListener {
    private static final String SERVICE = "the SFTP server";
    private static final Duration PASSWORD_DELAY = Duration.ofSeconds(2);

    /** This is shorter, because a client offers each of its keys until one is accepted. */
    private static final Duration KEY_DELAY = Duration.ofMillis(250);

    private static final AttributeKey<Login> LOGIN = new AttributeKey<>();

    /** Who has tried to log in, for the audit log. */
    private static final AttributeKey<String> CLAIMED_USER = new AttributeKey<>();

    private final Supplier<Tokens> tokens;
    private final WrongPasswords wrongPasswords;
    private final AccessRecorder recorder;

    Authenticator(Supplier<Tokens> tokens, AccessRecorder recorder, Clock clock) {
        this.tokens = tokens;
        this.recorder = recorder;
        this.wrongPasswords = new WrongPasswords(clock);
    }

    /** Returns empty until the login is complete. A client can name a valid key without having its private half. */
    static Optional<Login> loginOf(Session session) {
        return Optional.ofNullable(session.getAttribute(LOGIN)).filter(login -> session.isAuthenticated());
    }

    static String addressOf(Session session) {
        return session.getRemoteAddress() instanceof InetSocketAddress peer
                ? peer.getHostString()
                : "an unknown address";
    }

    /** After a wrong password, a right one from that address waits too. Otherwise the delay itself would be the answer. */
    boolean checkPassword(String user, String password, ServerSession session) {
        boolean isValid = check(user, session, current -> current.authenticate(user, password));
        if (!isValid) {
            wrongPasswords.add(addressOf(session));
        }
        if (wrongPasswords.hasRecent(addressOf(session))) {
            throw answerLater(isValid, PASSWORD_DELAY);
        }
        return isValid;
    }

    boolean checkKey(String user, PublicKey key, ServerSession session) {
        if (!check(user, session, current -> current.authenticateKey(user, key))) {
            throw answerLater(false, KEY_DELAY);
        }
        return true;
    }

    @Override
    public void sessionClosed(Session session) {
        String user = session.getAttribute(CLAIMED_USER);
        if (user != null && !session.isAuthenticated()) {
            recorder.loginFailed(new Actor(null, addressOf(session)), SERVICE, "The user name was " + user + ".");
        }
    }

    @Override
    public void sessionEvent(Session session, SessionListener.Event event) {
        if (event == SessionListener.Event.Authenticated) {
            recorder.loggedIn(new Actor(session.getUsername(), addressOf(session)), SERVICE);
        }
    }

    private boolean check(String user, ServerSession session, Function<Tokens, Optional<Caller>> authentication) {
        // Any other name may be a password that was typed at the wrong prompt.
        session.setAttribute(
                CLAIMED_USER, tokens.get().named(user).map(Caller::token).orElse("not that of a token"));
        Login login = new Login(tokens, authentication, session.getClientVersion());
        if (login.caller().isEmpty()) {
            return false;
        }
        session.setAttribute(LOGIN, login);
        return true;
    }

    private static AsyncAuthException answerLater(boolean isValid, Duration delay) {
        AsyncAuthException later = new AsyncAuthException();
        CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> later.setAuthed(isValid));
        return later;
    }
}
