package dev.cloakroom.server.config;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.engine.settings.JournalSettings;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the keys of the section {@code journal}, and supplies their defaults. */
final class JournalSettingsReader {
    /** Every read locks each daily partition, and a PostgreSQL server has only a few thousand lock slots. */
    private static final int MAX_DAYS = 400;

    private static final int MAX_AUDIT_DAYS = 3_660;

    private JournalSettingsReader() {}

    static JournalSettings read(YamlValue value, FolderOverlapCheck folders) {
        YamlSection journal = value.asSection("retain", "retainAudit", "files", "redis");
        return new JournalSettings(
                journal.get("retain")
                        .map(time -> time.asDurationUpToDays(MAX_DAYS))
                        .orElse(JournalSettings.DEFAULT.retain()),
                journal.get("retainAudit")
                        .map(time -> time.asDurationUpToDays(MAX_AUDIT_DAYS))
                        .orElse(JournalSettings.DEFAULT.retainAudit()),
                journal.get("files")
                        .map(path -> folders.claimForLogs(path.asPath(), path))
                        .orElse(null),
                journal.get("redis")
                        .map(url -> url.parse(JournalSettingsReader::redis))
                        .orElse(null));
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
