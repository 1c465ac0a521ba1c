package dev.cloakroom.server.sftp;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection that has logged in. It checks its credentials again whenever the tokens change, and knows whether it is idle. */
final class Login {
    private final Supplier<Tokens> tokens;
    private final Function<Tokens, Optional<Caller>> authentication;
    private final String clientVersion;
    private final AtomicInteger runningRequests = new AtomicInteger();
    private volatile long lastActivity = System.nanoTime();
    private @Nullable Tokens checkedAgainst;
    private Optional<Caller> caller = Optional.empty();

    Login(Supplier<Tokens> tokens, Function<Tokens, Optional<Caller>> authentication, String clientVersion) {
        this.clientVersion = clientVersion;
        this.tokens = tokens;
        this.authentication = authentication;
    }

    /** Returns empty if the credentials are not valid, or their token may not send. */
    synchronized Optional<Caller> caller() {
        Tokens current = tokens.get();
        if (!current.equals(checkedAgainst)) {
            caller = authentication.apply(current).filter(found -> found.token() != null && found.mayAny(Caller.SEND));
            checkedAgainst = current;
        }
        return caller;
    }

    /** Whether the client reports success although its close has failed. curl does, through both of its SSH libraries, and so does paramiko. */
    boolean ignoresFailedClose() {
        return clientVersion.contains("libssh") || clientVersion.contains("paramiko");
    }

    Caller requireCaller() {
        return caller().orElseThrow(() -> new ProblemException(ErrorCode.FORBIDDEN, "This login is no longer valid."));
    }

    /** A connection is not idle while the node works on a request, however long its steps take. */
    void beginRequest() {
        runningRequests.incrementAndGet();
    }

    void endRequest() {
        lastActivity = System.nanoTime();
        runningRequests.decrementAndGet();
    }

    boolean isIdleFor(Duration timeout) {
        return runningRequests.get() == 0 && System.nanoTime() - lastActivity > timeout.toNanos();
    }
}
