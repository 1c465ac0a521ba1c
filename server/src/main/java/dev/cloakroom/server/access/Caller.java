package dev.cloakroom.server.access;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.Ids;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whoever makes a request.
 *
 * @param token its name, or null on a node that has none
 * @param allow permissions as the configuration writes them
 * @param since when the token took its name
 */
public record Caller(@Nullable String token, Set<String> allow, Instant since) {
    public static final String ADMIN = "admin";
    public static final String OPERATE = "operate";
    public static final String READ = "read";
    public static final String LOG = "log";
    public static final String SEND = "send:";
    public static final String CONSUME = "consume:";

    /** Anybody who reaches a node that has no tokens. */
    public static final Caller ANYONE = new Caller(null, Set.of(ADMIN), Instant.EPOCH);

    /** Whoever has shown no token to a node that has some. */
    public static final Caller NOBODY = new Caller(null, Set.of(), Instant.EPOCH);

    public boolean may(String permission) {
        return allow.contains(ADMIN)
                || allow.contains(permission)
                || (permission.equals(READ) && allow.contains(OPERATE));
    }

    /** Whether it may send to some inbox, or consume from some outlet. */
    public boolean maySome(String kind) {
        return may(ADMIN) || allow.stream().anyMatch(permission -> permission.startsWith(kind));
    }

    /** Whether it may treat as its own an upload or a transaction of this token. */
    public boolean owns(@Nullable String sender) {
        return may(ADMIN) || (maySome(SEND) && Objects.equals(token, sender));
    }

    /** A message that is older than the token came from someone else who used that name. */
    public boolean ownsMessage(Message message) {
        return may(ADMIN)
                || (owns(message.sender()) && !Ids.timeOf(message.id()).isBefore(since));
    }

    public void require(String permission) {
        if (!may(permission)) {
            throw forbidden(permission);
        }
    }

    public ProblemException forbidden(String needed) {
        return new ProblemException(
                ErrorCode.FORBIDDEN, "Token " + token + " may not do this. It needs " + needed + " in its allow.");
    }
}
