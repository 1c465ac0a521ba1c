package dev.cloakroom.server.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.routes.Queues;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;
import org.jspecify.annotations.Nullable;

/**
 * Tells the node, by a password that never leaves its memory, from everybody else. They may consume placeholders,
 * reply, and subscribe to notifications.
 */
final class Outsiders implements ActiveMQSecurityManager {
    static final String NODE = "cloakroom.node";

    private final String nodePassword = UUID.randomUUID().toString();

    String nodePassword() {
        return nodePassword;
    }

    /** An address that is not named here has no role, and so is the node's alone. */
    static void grant(Configuration settings, Collection<String> consumerQueues) {
        consumerQueues.forEach(queue -> settings.putSecurityRoles(queue, may(CheckType.CONSUME, CheckType.BROWSE)));
        settings.putSecurityRoles(Queues.REPLIES, may(CheckType.SEND));
        settings.putSecurityRoles(
                Queues.NOTIFICATIONS_ADDRESS,
                may(
                        CheckType.CONSUME,
                        CheckType.BROWSE,
                        CheckType.CREATE_DURABLE_QUEUE,
                        CheckType.DELETE_DURABLE_QUEUE,
                        CheckType.CREATE_NON_DURABLE_QUEUE,
                        CheckType.DELETE_NON_DURABLE_QUEUE,
                        // A STOMP subscriber is asked for it, though the address exists.
                        CheckType.CREATE_ADDRESS));
        settings.putSecurityRoles(Queues.NOTIFIER, may());
        // The cluster's user passes every check, and its default password is in Artemis's manual.
        settings.setSecurityEnabled(true).setClusterPassword(UUID.randomUUID().toString());
    }

    /** Artemis remembers what it has allowed by the user's name alone, so nobody else may log in under the node's. */
    @Override
    public boolean validateUser(@Nullable String user, @Nullable String password) {
        return !NODE.equals(user) || isNodes(password);
    }

    @Override
    public boolean validateUserAndRole(
            @Nullable String user, @Nullable String password, Set<Role> roles, CheckType action) {
        return NODE.equals(user) ? isNodes(password) : roles.stream().anyMatch(action::hasRole);
    }

    private boolean isNodes(@Nullable String password) {
        return password != null && MessageDigest.isEqual(password.getBytes(UTF_8), nodePassword.getBytes(UTF_8));
    }

    private static Set<Role> may(CheckType... actions) {
        Predicate<CheckType> has = List.of(actions)::contains;
        return Set.of(new Role(
                "outsider",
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
                has.test(CheckType.EDIT)));
    }
}
