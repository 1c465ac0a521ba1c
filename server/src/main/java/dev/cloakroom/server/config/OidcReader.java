package dev.cloakroom.server.config;

import dev.cloakroom.server.access.OidcSettings;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the section {@code oidc}. It does not contact the provider, so a node can start while that is down. */
final class OidcReader {
    private static final int MAX_SESSION_DAYS = 30;

    private OidcReader() {}

    /** {@code permissions} are all that a group can have. */
    static OidcSettings read(YamlValue value, List<String> permissions) {
        YamlSection oidc = value.asSection(
                "issuer", "clientId", "clientSecret", "audience", "scopes", "groups", "sessionLifetime");
        String clientId = oidc.require("clientId").asString();
        OidcSettings.Provider provider = new OidcSettings.Provider(
                oidc.require("issuer").parse(OidcReader::issuer),
                clientId,
                oidc.get("clientSecret").map(YamlValue::asString).orElse(null),
                oidc.get("audience").map(YamlValue::asString).orElse(clientId),
                oidc.get("scopes").map(OidcReader::scopes).orElse(List.of("openid", "profile", "email")));
        YamlSection groups = oidc.require("groups").asSection("claim", "allow");
        Map<String, Set<String>> allow = new HashMap<>();
        groups.require("allow")
                .asMap()
                .forEach((group, words) -> allow.put(
                        group,
                        AccessSettingsReader.nonEmptyList(words)
                                .map(word -> word.oneOf(permissions))
                                .collect(Collectors.toSet())));
        if (allow.isEmpty()) {
            throw groups.require("allow")
                    .error(
                            "is empty, so nobody could log in. Give a group its permissions, as in operators: [operate]");
        }
        return new OidcSettings(
                provider,
                groups.get("claim").map(YamlValue::asString).orElse("groups"),
                allow,
                oidc.get("sessionLifetime")
                        .map(time -> time.asDurationUpToDays(MAX_SESSION_DAYS))
                        .orElse(Duration.ofHours(8)));
    }

    /** The text is kept as it is, because even a slash at its end makes it another issuer. */
    private static String issuer(String text) {
        URI url = ServerAddressReader.baseUrl(text);
        if (url.getPath().endsWith("/.well-known/openid-configuration")) {
            throw new IllegalArgumentException("must be the issuer itself, without /.well-known/openid-configuration");
        }
        if (url.getScheme().equals("http") && !ListenAddress.isLoopback(String.valueOf(url.getHost()))) {
            throw new IllegalArgumentException(
                    "must start with https://, because the node trusts the keys that it gets from there");
        }
        return text;
    }

    private static List<String> scopes(YamlValue list) {
        return Stream.concat(
                        Stream.of("openid"),
                        list.asListOrSingle().stream()
                                .flatMap(scope ->
                                        Stream.of(scope.asString().strip().split("[\\s,]+"))))
                .distinct()
                .toList();
    }
}
