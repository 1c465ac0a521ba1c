package dev.cloakroom.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.engine.settings.AlertChannel;
import dev.cloakroom.engine.settings.AlertKind;
import dev.cloakroom.engine.settings.AlertSettings;
import dev.cloakroom.server.alert.MailChannel;
import dev.cloakroom.server.alert.WebhookChannel;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import java.io.UnsupportedEncodingException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads the receivers of alerts. */
final class AlertReader {
    private static final int MIN_KEY_BYTES = 16;

    private AlertReader() {}

    static Map<String, AlertSettings.Receiver> receivers(YamlValue section) {
        return section.asNamedMap((name, value) -> {
            YamlSection keys = value.asSection("webhook", "secret", "email", "smtp", "from", "user", "password", "on");
            if (keys.get("webhook").isPresent() == keys.get("email").isPresent()) {
                throw value.error("needs either the key webhook or the key email");
            }
            return new AlertSettings.Receiver(
                    keys.get("on").map(AlertReader::kinds).orElse(EnumSet.allOf(AlertKind.class)),
                    keys.get("webhook").isPresent() ? webhook(keys) : mail(keys));
        });
    }

    private static Set<AlertKind> kinds(YamlValue list) {
        Map<String, AlertKind> byName = new LinkedHashMap<>();
        EnumSet.allOf(AlertKind.class).forEach(kind -> byName.put(kind.toString(), kind));
        if (list.asListOrSingle().isEmpty()) {
            throw list.error("is empty. Name at least one kind, or omit the key to get all");
        }
        return list.asListOrSingle().stream()
                .map(kind -> requireNonNull(byName.get(kind.oneOf(byName.keySet()))))
                .collect(Collectors.toSet());
    }

    private static AlertChannel webhook(YamlSection keys) {
        keys.forbid("is only for email", "smtp", "from", "user", "password");
        return new WebhookChannel(
                keys.require("webhook")
                        .parse(text -> url(text, "https?", "must be an http or https URL without a login")),
                keys.get("secret").map(secret -> secret.parse(AlertReader::key)).orElse(null));
    }

    private static AlertChannel mail(YamlSection keys) {
        keys.forbid("is only for a webhook", "secret");
        boolean hasLogin = keys.get("user").isPresent() || keys.get("password").isPresent();
        List<InternetAddress> to = keys.require("email").asListOrSingle().stream()
                .flatMap(item -> item.parse(AlertReader::addresses).stream())
                .toList();
        if (to.isEmpty()) {
            throw keys.require("email").error("has no address");
        }
        return new MailChannel(
                keys.require("smtp")
                        .parse(
                                text -> url(
                                        text,
                                        "smtps?",
                                        "must be a URL such as smtp://mail.example.org:587. Put a login in the keys user and password")),
                hasLogin ? keys.require("user").asString() : null,
                hasLogin ? keys.require("password").asString() : null,
                keys.require("from").parse(AlertReader::addresses).get(0),
                to);
    }

    private static URI url(String text, String schemes, String rule) {
        try {
            URI url = new URI(text);
            if (String.valueOf(url.getScheme()).matches(schemes)
                    && url.getHost() != null
                    && url.getRawUserInfo() == null
                    && url.getPort() <= 65_535) {
                return url;
            }
        } catch (URISyntaxException e) {
            // Its message would quote the URL, which may be a secret.
        }
        throw new IllegalArgumentException(rule);
    }

    private static byte[] key(String secret) {
        String encoded = secret.strip().replaceFirst("^whsec_", "");
        if (!encoded.matches("([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}(==)?|[A-Za-z0-9+/]{3}=?)?")
                || Base64.getDecoder().decode(encoded).length < MIN_KEY_BYTES) {
            throw new IllegalArgumentException("must be at least " + MIN_KEY_BYTES
                    + " bytes in Base64, with or without whsec_ before them. Make one with: openssl rand -base64 32");
        }
        return Base64.getDecoder().decode(encoded);
    }

    private static List<InternetAddress> addresses(String text) {
        String rule = "must be a mail address such as ops@example.org";
        try {
            InternetAddress[] addresses = InternetAddress.parse(text, true);
            for (InternetAddress address : addresses) {
                address.validate();
                address.setPersonal(address.getPersonal(), UTF_8.name());
            }
            if (addresses.length == 0) {
                throw new IllegalArgumentException(rule);
            }
            return List.of(addresses);
        } catch (AddressException | UnsupportedEncodingException e) {
            throw new IllegalArgumentException(rule, e);
        }
    }
}
