package dev.cloakroom.server.config;

import dev.cloakroom.connectors.sftp.SshReader;
import dev.cloakroom.connectors.table.TableReader;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.connectors.http.HttpOutlet;
import dev.cloakroom.connectors.sftp.SftpOutlet;
import dev.cloakroom.connectors.http.UrlTemplate;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.server.config.OutletSettings.Destination;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the keys of each type of outlet, and supplies their defaults. */
final class OutletReader {
    private static final List<String> COMMON_KEYS = List.of("type", "filter", "retry", "concurrency", "ordered");
    private static final Map<String, List<String>> KEYS_BY_TYPE = new TreeMap<>(Map.of(
            "folder",
            List.of("path", "fileName", "ifExists", "handover"),
            "http",
            List.of("url", "method", "headers", "idleTimeout"),
            "sftp",
            List.of(
                    "url",
                    "knownHosts",
                    "key",
                    "passphrase",
                    "password",
                    "fileName",
                    "ifExists",
                    "tempFile",
                    "idleTimeout"),
            "table",
            TableReader.KEYS,
            "queue",
            List.of("queue", "fetchTimeout", "ackTimeout"),
            "camel",
            List.of("uri", "body", "idleTimeout", "fetchTimeout", "ackTimeout")));

    /** These headers describe the payload or frame the request, so a fixed value would be wrong. */
    private static final Pattern RESERVED_HEADERS = Pattern.compile(
            "(?i)content-(length|encoding)|transfer-encoding|repr-digest|idempotency-key|cloakroom-message-id");

    private OutletReader() {}

    static Map<String, OutletSettings> outlets(YamlValue value, Path data, FolderOverlapCheck folders) {
        boolean hasSeveralOutlets = value.asMap().size() > 1;
        Map<String, OutletSettings> outlets =
                value.asNamedMap((name, outlet) -> outlet(name, outlet, hasSeveralOutlets, folders));
        if (outlets.isEmpty()) {
            Path path = folders.claimForOutlet("out", data.resolve("out"), value);
            outlets.put(
                    "out",
                    new OutletSettings(
                            OutletPolicy.DEFAULT,
                            new OutletSettings.Folder(path, new FileNameTemplate("{name}"), IfExists.RENAME, true)));
        }
        return outlets;
    }

    private static OutletSettings outlet(
            String name, YamlValue value, boolean hasSeveralOutlets, FolderOverlapCheck folders) {
        String type = Optional.ofNullable(value.asMap().get("type"))
                .orElseGet(() -> section(value, KEYS_BY_TYPE.values().stream().flatMap(List::stream))
                        .require("type"))
                .oneOf(KEYS_BY_TYPE.keySet());
        YamlSection outlet = section(value, requireNonNull(KEYS_BY_TYPE.get(type)).stream());
        Destination destination = switch (type) {
            case "folder" ->
                new OutletSettings.Folder(
                        folders.claimForOutlet(name, outlet.require("path").asPath(), outlet.require("path")),
                        fileNames(outlet),
                        ifExists(outlet),
                        outlet.get("handover").map(YamlValue::asBoolean).orElse(true));
            case "http" ->
                new OutletSettings.Http(new HttpOutlet.Settings(
                        outlet.require("url").parse(UrlTemplate::new),
                        outlet.get("method")
                                .map(method -> method.oneOf(List.of("PUT", "POST")))
                                .orElse("PUT"),
                        headers(outlet.getOrEmpty("headers")),
                        idleTimeout(outlet)));
            case "sftp" ->
                new OutletSettings.Sftp(new SftpOutlet.Settings(
                        SshReader.login(outlet),
                        fileNames(outlet),
                        ifExists(outlet),
                        tempFile(outlet),
                        idleTimeout(outlet)));
            case "table" -> TableReader.table(outlet);
            case "queue" ->
                new OutletSettings.Queue(outlet.get("queue")
                        .map(queue -> queue.parse(OutletReader::queueName))
                        .orElse(name));
            default ->
                new OutletSettings.Producer(outlet.require("uri").parse(CamelUri::forProducer), idleTimeout(outlet));
        };
        boolean hasConsumers = type.equals("queue")
                || outlet.get("body")
                        .filter(body ->
                                body.oneOf(List.of("payload", "placeholder")).equals("placeholder"))
                        .isPresent();
        if (hasSeveralOutlets && outlet.get("filter").isEmpty()) {
            throw value.error("needs a filter, since there are several outlets. \"TRUE\" matches every message");
        }
        return new OutletSettings(PolicyReader.policy(outlet, hasConsumers), destination);
    }

    private static YamlSection section(YamlValue value, Stream<String> typeKeys) {
        return new YamlSection(
                value, Stream.concat(COMMON_KEYS.stream(), typeKeys).distinct().toList());
    }

    private static FileNameTemplate fileNames(YamlSection outlet) {
        return outlet.get("fileName")
                .map(name -> name.parse(FileNameTemplate::new))
                .orElse(new FileNameTemplate("{name}"));
    }

    private static IfExists ifExists(YamlSection outlet) {
        return outlet.get("ifExists")
                .map(choice -> choice.oneOf(IfExists.class))
                .orElse(IfExists.FAIL);
    }

    private static boolean tempFile(YamlSection outlet) {
        boolean tempFile = outlet.get("tempFile").map(YamlValue::asBoolean).orElse(true);
        if (!tempFile && ifExists(outlet) == IfExists.OVERWRITE) {
            throw outlet.require("tempFile")
                    .error("cannot be false with ifExists: overwrite,"
                            + " since a failed transfer would destroy the old file");
        }
        return tempFile;
    }

    private static Duration idleTimeout(YamlSection outlet) {
        return outlet.get("idleTimeout").map(YamlValue::asPositiveDuration).orElse(Duration.ofSeconds(60));
    }

    private static Map<String, String> headers(YamlValue value) {
        Map<String, String> headers = new LinkedHashMap<>();
        value.asMap().forEach((name, text) -> {
            if (!name.matches("[A-Za-z0-9_-]+") || text.isEmpty()) {
                // The key may be a secret, so it is not quoted.
                throw value.error("must hold names and values, each written as Name: \"value\"");
            }
            if (RESERVED_HEADERS.matcher(name).matches()) {
                throw text.error("is set by Cloakroom, and cannot be configured");
            }
            if (!text.asString().matches("[ -~\t]*")) {
                throw text.error("must be one line of ASCII");
            }
            headers.put(name, text.asString());
        });
        return headers;
    }

    private static String queueName(String text) {
        if (!text.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,199}") || text.matches("(cloakroom|activemq)\\..*")) {
            throw new IllegalArgumentException(
                    "must be up to 200 letters, digits, dots, - and _, and start neither with cloakroom."
                            + " nor with activemq.");
        }
        return text;
    }
}
