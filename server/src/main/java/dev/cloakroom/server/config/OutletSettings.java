package dev.cloakroom.server.config;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.connectors.http.HttpOutlet;
import dev.cloakroom.connectors.sftp.SftpOutlet;
import dev.cloakroom.connectors.table.TableSettings;
import dev.cloakroom.routes.policy.OutletPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The settings of an outlet: its filter and retry policy, and its destination. */
public record OutletSettings(OutletPolicy policy, Destination destination) {
    /** The settings that only one type of outlet has. */
    public sealed interface Destination {
        /** The outlet's {@code type}, as it is written in the configuration and shown in the console. */
        default String type() {
            return this instanceof Producer
                    ? "camel"
                    : getClass().getSimpleName().toLowerCase(Locale.ROOT);
        }
    }

    public record Folder(Path path, FileNameTemplate fileName, FileNameTemplate.IfExists ifExists, boolean handover)
            implements Destination {}

    public record Http(HttpOutlet.Settings request) implements Destination {}

    public record Sftp(SftpOutlet.Settings server) implements Destination {}

    /** A table outlet. If {@code database} is null, the table is in the catalog's database. */
    public record Table(TableSettings load, Config.@Nullable Login database) implements Destination {}

    public record Queue(String name) implements Destination {}

    /** A Camel outlet. It sends placeholders if its policy has consumer timeouts, and payloads otherwise. */
    public record Producer(CamelUri uri, Duration idleTimeout) implements Destination {}
}
