package dev.cloakroom.server.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.journal.audit.AccessRecorder;
import dev.cloakroom.journal.audit.Actor;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager3;
import org.jspecify.annotations.Nullable;

/**
 * Authenticates and authorizes the embedded broker's clients. The node logs in with a password that exists only in its
 * memory. External clients may consume placeholders, send replies and subscribe to notifications, as far as their
 * tokens allow. Each role is named after the permission that it needs.
 */
final class BrokerSecurityManager implements ActiveMQSecurityManager3 {
    static final String NODE = "cloakroom.node";

    private final String nodePassword = UUID.randomUUID().toString();
    private volatile Tokens tokens = new Tokens(List.of());
    private volatile @Nullable AccessRecorder recorder;

    /** Sets where logins are recorded. It must be set before other clients can connect. */
    void recordLoginsIn(AccessRecorder next) {
        recorder = next;
    }

    /** Replaces the tokens, and returns the previous ones. */
    Tokens replace(Tokens next) {
        Tokens before = tokens;
        tokens = next;
        return before;
    }

    /** Artemis checks a consumer's permission only when the consumer is created, so we must check after a reload. */
    boolean hasLostPermission(ServerSession session, Tokens before) {
        String user = requireNonNullElse(session.getUsername(), "");
        Optional<Caller> now = tokens.authenticate(user, session.getPassword());
        return !user.equals(NODE)
                && before.authenticate(user, session.getPassword())
                        .filter(previous ->
                                now.isEmpty() || !previous.allow().stream().allMatch(now.get()::may))
                        .isPresent();
    }

    /** A reload can assign a queue to another outlet without changing the tokens of its consumers. */
    boolean consumesWithoutPermission(ServerSession session, Map<String, List<String>> consumerQueues) {
        Caller caller = tokens.named(session.getUsername()).orElse(Caller.UNAUTHENTICATED);
        return !NODE.equals(session.getUsername())
                && session.getServerConsumers().stream()
                        .map(consumer -> consumerQueues.getOrDefault(
                                consumer.getQueueName().toString(), List.of()))
                        .anyMatch(outlets -> !outlets.isEmpty()
                                && outlets.stream().noneMatch(outlet -> caller.may(Caller.CONSUME + outlet)));
    }

    static Set<Role> consumerRoles(List<String> outlets) {
        return roles(outlets.stream().map(outlet -> Caller.CONSUME + outlet), CheckType.CONSUME, CheckType.BROWSE);
    }

    String nodePassword() {
        return nodePassword;
    }

    /**
     * Turns security on and defines the roles. An address that is not listed has no role, so only the node can use it.
     */
    static void configureRoles(Configuration settings) {
        settings.putSecurityRoles(QueueAdmin.REPLIES, roles(Stream.of(Caller.CONSUME), CheckType.SEND));
        settings.putSecurityRoles(
                QueueAdmin.NOTIFICATIONS_ADDRESS,
                roles(
                        Stream.of(Caller.READ),
                        CheckType.CONSUME,
                        CheckType.BROWSE,
                        CheckType.CREATE_DURABLE_QUEUE,
                        CheckType.DELETE_DURABLE_QUEUE,
                        CheckType.CREATE_NON_DURABLE_QUEUE,
                        CheckType.DELETE_NON_DURABLE_QUEUE,
                        // Artemis requires this of a STOMP subscriber, even though the address exists.
                        CheckType.CREATE_ADDRESS));
        settings.putSecurityRoles(QueueAdmin.NOTIFIER, roles(Stream.of(Caller.ADMIN)));
        settings.putSecurityRoles(
                QueueAdmin.DEAD_LETTERS, roles(Stream.of(Caller.ADMIN), CheckType.CONSUME, CheckType.BROWSE));
        settings.setSecurityEnabled(true)

                // The cluster user passes every check, and its default password is published in the Artemis manual.
                .setClusterPassword(UUID.randomUUID().toString());
    }

    /** Artemis caches authorizations by user name alone, so the user name must be the name of the token. */
    @Override
    public @Nullable String validateUser(
            @Nullable String user, @Nullable String password, @Nullable RemotingConnection connection) {
        if (NODE.equals(user)) {
            return password != null && MessageDigest.isEqual(password.getBytes(UTF_8), nodePassword.getBytes(UTF_8))
                    ? NODE
                    : null;
        }
        Optional<Caller> caller = tokens.authenticate(requireNonNullElse(user, ""), password);
        AccessRecorder audit = recorder;
        if (audit != null && connection != null && !tokens.isEmpty()) {
            // The address has the form /HOST:PORT. A user name that no token has may be a misplaced secret.
            String address = String.valueOf(connection.getRemoteAddress()).replaceFirst("^/?(.*):\\d+$", "$1");
            caller.ifPresentOrElse(
                    found -> audit.loggedIn(new Actor(found.token(), address), "the broker"),
                    () -> audit.loginFailed(
                            new Actor(null, address),
                            "the broker",
                            "The user name was "
                                    + tokens.named(user).map(Caller::token).orElse("not that of a token") + "."));
        }
        return caller.map(found -> requireNonNullElse(found.token(), "anyone")).orElse(null);
    }

    @Override
    public @Nullable String validateUserAndRole(
            @Nullable String user,
            @Nullable String password,
            Set<Role> roles,
            CheckType action,
            String address,
            @Nullable RemotingConnection connection) {
        String name = validateUser(user, password, connection);
        if (name == null || name.equals(NODE)) {
            return name;
        }
        Caller caller = tokens.named(name).orElse(Caller.UNAUTHENTICATED);
        return roles.stream()
                        .filter(action::hasRole)
                        .map(Role::getName)
                        .anyMatch(permission ->
                                permission.equals(Caller.CONSUME) ? caller.mayAny(permission) : caller.may(permission))
                ? name
                : null;
    }

    @Override
    public boolean validateUser(@Nullable String user, @Nullable String password) {
        return validateUser(user, password, null) != null;
    }

    @Override
    public boolean validateUserAndRole(
            @Nullable String user, @Nullable String password, Set<Role> roles, CheckType action) {
        return validateUserAndRole(user, password, roles, action, "", null) != null;
    }

    private static Set<Role> roles(Stream<String> permissions, CheckType... actions) {
        Predicate<CheckType> has = List.of(actions)::contains;
        return permissions
                .map(permission -> new Role(
                        permission,
                        has.test(CheckType.SEND),
                        has.test(CheckType.CONSUME),
                        has.test(CheckType.CREATE_DURABLE_QUEUE),
                        has.test(CheckType.DELETE_DURABLE_QUEUE),
                        has.test(CheckType.CREATE_NON_DURABLE_QUEUE),
                        has.test(CheckType.DELETE_NON_DURABLE_QUEUE),
                        has.test(CheckType.MANAGE),
                        has.test(CheckType.BROWSE),
                        has.test(CheckType.CREATE_ADDRESS),
                        has.test(CheckType.DELETE_ADDRESS),
                        has.test(CheckType.VIEW),
                        has.test(CheckType.EDIT)))
                .collect(Collectors.toSet());
    }
}
