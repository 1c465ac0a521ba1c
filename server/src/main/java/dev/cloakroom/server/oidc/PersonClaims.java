package dev.cloakroom.server.oidc;

import com.nimbusds.jwt.JWTClaimsSet;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.server.access.Person;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Reads who a verified token is about. */
final class PersonClaims {
    private static final int MAX_NAME_LENGTH = 100;

    private PersonClaims() {}

    static Person read(JWTClaimsSet claims, String groupsClaim) {
        String name = Stream.of("preferred_username", "email", "name", "client_id")
                .map(claims::getClaim)
                .flatMap(value -> value instanceof String text && !text.isBlank() ? Stream.of(text) : Stream.empty())
                .findFirst()
                .orElse("user");
        // The name must not imitate a subject. The subject is encoded and never cut, so that two subjects never become
        // one.
        return new Person(
                StringUtils.left(name, MAX_NAME_LENGTH).replaceAll("[\\p{Cc}\\p{Cf}\\p{Cs}()]", "_") + " ("
                        + PercentEncoding.encode(claims.getSubject()) + ")",
                groups(claims.getClaims(), groupsClaim));
    }

    /** A claim whose own name has dots, such as a URL, comes before a nested one. */
    private static List<String> groups(Map<?, ?> claims, String path) {
        Object value = claims.get(path);
        if (value == null
                && path.contains(".")
                && claims.get(StringUtils.substringBefore(path, '.')) instanceof Map<?, ?> nested) {
            return groups(nested, StringUtils.substringAfter(path, '.'));
        }
        Stream<?> groups = value instanceof List<?> list ? list.stream() : Stream.ofNullable(value);
        return groups.filter(String.class::isInstance)
                .map(String.class::cast)
                .filter(group -> group.indexOf('\0') < 0)
                .toList();
    }
}
