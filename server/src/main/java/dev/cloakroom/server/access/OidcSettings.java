package dev.cloakroom.server.access;

import dev.cloakroom.protocol.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The settings of single sign-on.
 *
 * @param groupsClaim the claim that lists a person's groups. Dots separate the names of nested claims
 * @param permissions the permissions of each group
 */
public record OidcSettings(
        Provider provider, String groupsClaim, Map<String, Set<String>> permissions, Duration sessionLifetime) {
    /**
     * How the node talks to the provider.
     *
     * @param issuer exactly as it stands in the provider's tokens
     * @param clientSecret null for a public client
     * @param audience what a JWT must have in {@code aud} for the API to accept it
     */
    public record Provider(
            String issuer, String clientId, @Nullable String clientSecret, String audience, List<String> scopes) {
        /** Shows no secret. */
        @Override
        public String toString() {
            return issuer;
        }
    }

    /** Returns a person as a caller, who has no permission unless one of the groups has. */
    public Caller callerOf(Person person) {
        return new Caller(
                person.name(),
                person.groups().stream()
                        .flatMap(group -> permissions.getOrDefault(group, Set.of()).stream())
                        .collect(Collectors.toSet()),
                Instant.EPOCH);
    }

    /** Explains to a person why they have no permission at all. */
    public String explainNoPermission(Person person) {
        return "This user is in no group that has a permission under oidc.groups.allow. The token's claim "
                + groupsClaim
                + (person.groups().isEmpty()
                        ? " is missing or empty."
                        : " lists " + StringUtils.abbreviate(Json.write(person.groups()), 300) + ".");
    }
}
