package dev.cloakroom.server.access;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.spi.model.Ids;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The caller of a request.
 * @param token the token's name, a {@link Person}'s name, or null on a node without tokens
 * @param allow the permissions, as written in the configuration
 * @param since the time since which the token has had this name
 */
public record Caller(@Nullable String token, Set<String> allow, Instant since) {
    public static final String ADMIN = "admin";
    public static final String OPERATE = "operate";
    public static final String READ = "read";
    public static final String LOG = "log";
    public static final String SEND = "send:";
    public static final String CONSUME = "consume:";
    public static final String RECEIVE = "receive:";

    /** Any caller of a node without tokens. */
    public static final Caller ANYONE = new Caller(null, Set.of(ADMIN), Instant.EPOCH);

    /** An unauthenticated caller of a node with tokens. */
    public static final Caller UNAUTHENTICATED = new Caller(null, Set.of(), Instant.EPOCH);

    public boolean may(String permission) {
        return allow.contains(ADMIN)
                || allow.contains(permission)
                || (permission.equals(READ) && allow.contains(OPERATE));
    }

    /** Whether the caller has any permission with this prefix, which is {@link #SEND}, {@link #RECEIVE} or {@link #CONSUME}. */
    public boolean mayAny(String kind) {
        return may(ADMIN) || allow.stream().anyMatch(permission -> permission.startsWith(kind));
    }

    /** Whether the caller may act as the owner of an upload that the given token created. */
    public boolean owns(@Nullable String sender) {
        return may(ADMIN) || (mayAny(SEND) && Objects.equals(token, sender));
    }

    /** A receiver of references has transactions too, although it uploads nothing. */
    public boolean ownsTransaction(Transaction transaction) {
        return owns(transaction.sender()) || (mayAny(RECEIVE) && Objects.equals(token, transaction.sender()));
    }

    /** Whether this token has added the reference, and may still use its inbox. */
    public boolean ownsReference(Reference reference) {
        return may(ADMIN)
                || ((may(SEND + reference.inbox()) || may(RECEIVE + reference.inbox()))
                        && Objects.equals(token, reference.sender())
                        && !reference.createdAt().isBefore(since));
    }

    /** A message that is older than the token came from an earlier token of the same name, so it is not owned. */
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
                ErrorCode.FORBIDDEN,
                isPerson()
                        ? token + " may not do this, which needs a group that has " + needed
                                + " under oidc.groups.allow."
                        : "Token " + token + " may not do this. It needs " + needed + " in its allow list.");
    }

    private boolean isPerson() {
        return token != null && token.endsWith(")");
    }
}
