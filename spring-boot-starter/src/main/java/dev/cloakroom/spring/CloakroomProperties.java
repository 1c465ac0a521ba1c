package dev.cloakroom.spring;

import dev.cloakroom.jms.ClaimCheckConnectionFactory;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The properties under {@code cloakroom}.
 *
 * @param url the node's URL
 * @param token the secret of an access token
 * @param ca a PEM file of the certificate authorities to trust
 */
@ConfigurationProperties("cloakroom")
public record CloakroomProperties(
        URI url,
        @Nullable String token,
        @Nullable Path ca,
        @DefaultValue Jms jms) {
    /** The settings of {@link ClaimCheckConnectionFactory.Builder}. A null value keeps its default. */
    public record Jms(
            @Nullable String inbox,
            @Nullable DataSize threshold,
            @Nullable Duration topicRetention,
            @DefaultValue List<String> copiedQueues,
            boolean keepExpired,
            @Nullable Duration expiryMargin,
            @Nullable Duration deleteDelay,
            @Nullable Duration patience) {}

    /** Leaves out the token. */
    @Override
    public String toString() {
        return "CloakroomProperties[url=" + url + ", jms=" + jms + "]";
    }
}
