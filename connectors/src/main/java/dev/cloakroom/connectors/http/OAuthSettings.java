package dev.cloakroom.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The settings for OAuth 2's client credentials grant.
 *
 * @param parameters what the token request has besides the grant type and the credentials
 * @param sendsSecretInBody false to use HTTP Basic, which the standard requires of every server
 */
public record OAuthSettings(
        URI tokenUrl, String clientId, String clientSecret, Map<String, String> parameters, boolean sendsSecretInBody) {
    static OAuthSettings read(ConfigValue value) {
        ConfigSection oauth =
                value.asSection("tokenUrl", "clientId", "clientSecret", "scope", "audience", "resource", "sendSecret");
        Map<String, String> parameters = new LinkedHashMap<>();
        for (String key : List.of("scope", "audience", "resource")) {
            oauth.get(key)
                    .ifPresent(words -> parameters.put(
                            key,
                            words.asListOrSingle().stream()
                                    .map(ConfigValue::asString)
                                    .collect(Collectors.joining(" "))));
        }
        return new OAuthSettings(
                oauth.require("tokenUrl").parse(OAuthSettings::url),
                oauth.require("clientId").asString(),
                oauth.require("clientSecret").asString(),
                parameters,
                oauth.get("sendSecret")
                        .filter(place -> place.oneOf(List.of("header", "body")).equals("body"))
                        .isPresent());
    }

    String basicAuthorization() {
        String login = URLEncoder.encode(clientId, UTF_8) + ":" + URLEncoder.encode(clientSecret, UTF_8);
        return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return "The token endpoint at " + tokenUrl.getScheme() + "://" + tokenUrl.getAuthority();
    }

    private static URI url(String text) {
        try {
            URI url = new URI(text);
            if (text.matches("https?://[^#]*") && url.getHost() != null && url.getUserInfo() == null) {
                return url;
            }
        } catch (URISyntaxException e) {
            // Its message would quote the URL.
        }
        throw new IllegalArgumentException("must be a URL such as https://login.example.org/oauth/token");
    }
}
