package dev.cloakroom.server.config;

import dev.cloakroom.spi.config.DatabaseLogin;
import java.net.URI;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/** Reads the addresses and logins of servers. No error quotes a URL, which may hold a password. */
final class ServerAddressReader {
    private ServerAddressReader() {}

    static Optional<DatabaseLogin> database(YamlValue value) {
        YamlSection keys = value.asSection("url", "user", "password");
        Config.Login login = login(keys, "jdbc:postgresql:");
        if (login != null && Driver.parseURL(login.url(), null) == null) {
            throw keys.require("url").error("is not a JDBC URL such as jdbc:postgresql://HOST:5432/DATABASE");
        }
        return Optional.ofNullable(login).map(found -> new DatabaseLogin(found.url(), found.user(), found.password()));
    }

    static URI baseUrl(String text) {
        if (!text.matches("https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:.]+])(:\\d{1,5})?(/[\\w.~/-]*)?")) {
            throw new IllegalArgumentException(
                    "must be a URL such as https://files.example.org, with no login or query");
        }
        return URI.create(text.replaceFirst("/+$", ""));
    }

    static Config.@Nullable Login login(YamlSection login, String... schemes) {
        if (Stream.of("url", "user", "password").allMatch(key -> login.get(key).isEmpty())) {
            return null;
        }
        YamlValue url = login.require("url");
        if (Stream.of(schemes).noneMatch(url.asString()::startsWith)) {
            throw url.error("must start with " + schemes[0]);
        }
        if (url.asString().matches("[^?]*@.*")) {
            throw url.error("must not contain credentials. Set them as user and password");
        }
        return new Config.Login(
                url.asString(),
                login.get("user").map(YamlValue::asString).orElse(null),
                login.get("password").map(YamlValue::asString).orElse(null));
    }
}
