package dev.cloakroom.server.config;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How long the journal keeps events, and where they are exported.
 *
 * @param files null for no log files
 * @param redis null for no export to Redis. The URL may hold a password
 */
public record JournalSettings(
        Duration retain, @Nullable Path files, @Nullable URI redis) {
    /** Every read locks each daily partition, and a PostgreSQL server has only a few thousand lock slots. */
    private static final int MAX_DAYS = 400;

    static JournalSettings read(YamlValue value, FolderOverlapCheck folders) {
        YamlSection journal = value.asSection("retain", "files", "redis");
        return new JournalSettings(
                journal.get("retain")
                        .map(time -> time.asDurationUpToDays(MAX_DAYS))
                        .orElse(Duration.ofDays(21)),
                journal.get("files")
                        .map(path -> folders.claimForLogs(path.asPath(), path))
                        .orElse(null),
                journal.get("redis")
                        .map(url -> url.parse(JournalSettings::redis))
                        .orElse(null));
    }

    @Override
    public String toString() {
        return "JournalSettings";
    }

    private static URI redis(String text) {
        Matcher parts = Pattern.compile(
                        "(rediss?://(?:[\\w.~-]*:(?:[\\w.~!$&'()*+,;=:-]|%\\p{XDigit}{2})+@)?(?:[A-Za-z0-9.-]+|\\[[0-9A-Fa-f:.]+]))(:\\d{1,5})?(?:/\\d{0,4})?")
                .matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "must be a URL such as redis://127.0.0.1:6379 or rediss://USER:PASSWORD@HOST,"
                            + " with the password percent-encoded");
        }
        return URI.create(parts.group(1) + requireNonNullElse(parts.group(2), ":6379"));
    }
}
