package dev.cloakroom.server.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.connectors.folder.FolderOutletDefinition;
import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.Rate;
import dev.cloakroom.routes.policy.Window;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.sql.payload.PayloadRetention;
import dev.cloakroom.staging.folder.FolderStoreDefinition;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
    private static final String TYPICAL = """
            inboxes:
              orders: { maxSize: 1.5GiB, keep: 2h }
            outlets:
              archive:
                type: folder
                path: "${ROOT:-out}/bücher"
            """;

    @TempDir
    Path folder;

    @Test
    void anEmptyFileMeansTheDefaults() throws IOException {
        Config config = read("# nothing yet\n".getBytes(UTF_8));

        assertThat(config.http().listen()).hasToString("127.0.0.1:8750");
        assertThat(config.stores())
                .containsOnlyKeys("disk", "db")
                .containsEntry(
                        "disk",
                        new StoreSettings(
                                new FolderStoreDefinition(folder.resolve("cloakroom-data/staging")), null, 1L << 30));
        assertThat(config.routing().inboxes().values())
                .containsExactly(inbox("default", 1L << 40, PayloadRetention.NONE));
        assertThat(config.routing().outlets()).containsOnlyKeys("out");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "sftp: { listen: '127.0.0.1:2222' }|sftp needs tokens",
                "tokens: { a: { sshKeys: cloakroom.yaml, allow: admin } }|must be a file of SSH public keys",
                "outlets: { a: { type: folder, path: a, steps: [{ type: unzip }] } }|can be only a step of an inbox",
                "outlets: { a: { type: queue, steps: [{ type: gzip }] } }|not for an outlet that sends placeholders",
                "outlets: { a: { type: folder, path: a, fileName: '{prop_Customer}' } }|with the key in lower case",
                "inboxes: { a: { steps: [{ type: gunzip, when: \"name LIKE '*.gz'\" }] } }|when",
                "inboxes: { a: { watch: { path: ., recursive: true } } }|which is the data folder",
                "{ inboxes: { a: { watch: { path: in, recursive: true } } }, outlets: { b: { type: folder, path: in/out } } }|the folder of outlet b",
                "inboxes: { a: { watch: { path: in, readyFile: done } } }|{name}.done"
            })
    void aWrongSettingForPartnersIsRefusedWithItsCause(String yaml, String cause) {
        assertThatThrownBy(() -> read(yaml.getBytes(UTF_8)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "stores: { a: { type: folder, path: a, encryption: { keys: keys.json } } }|cloakroom keys new",
                "stores: { a: { type: folder, path: a, encryption: { keys: cloakroom.yaml } } }|is not a key file",
                "stores: { a: { type: folder, path: a, encryption: { keys: a/keys.json } } }|inside the store",
                "tokens: { a: { secrets: 0123456789abcdef, allow: read, expires: 30.06.2027 } }|such as 2027-06-30",
                "oidc: { issuer: 'http://idp.example', clientId: c, groups: { allow: { a: read } } }|must start with https://",
                "oidc: { issuer: 'https://idp.example/.well-known/openid-configuration', clientId: c, groups: { allow: { a: read } } }|the issuer itself",
                "oidc: { issuer: 'https://idp.example', clientId: c, groups: { allow: {} } }|nobody could log in",
                "oidc: { issuer: 'https://idp.example', clientId: c, groups: { allow: { a: write } } }|must be one of"
            })
    void aWrongSecuritySettingIsRefusedWithItsCause(String yaml, String cause) {
        assertThatThrownBy(() -> read(yaml.getBytes(UTF_8)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "outlets: { a: { type: queue, rate: 2/s } }|{ deliveries: 2/s }",
                "outlets: { a: { type: queue, rate: { deliveries: 2 } } }|such as 2/s",
                "outlets: { a: { type: folder, path: a, rate: { bytes: 10Mb/s } } }|a rate in bits",
                "outlets: { a: { type: folder, path: a, rate: { bytes: 10 Mbps } } }|a rate in bits",
                "outlets: { a: { type: queue, window: 22:00-06:00 } }|must be written as",
                "outlets: { a: { type: queue, rate: { deliveries: 0.5/s } } }|write 30/m",
                "outlets: { a: { type: queue, rate: { bytes: 1MiB/s } } }|its consumers fetch the bytes",
                "outlets: { a: { type: queue, window: { from: '22:00' } } }|needs the key to",
                "outlets: { a: { type: queue, window: { from: 10pm, to: '06:00' } } }|must be a time of day",
                "outlets: { a: { type: queue, window: { days: mon-fri } } }|List each day",
                "outlets: { a: { type: queue, window: { days: [mon], timeZone: Berlin } } }|such as Europe/Berlin",
                "outlets: { a: { type: queue, orderBy: customer } }|such as prop_customer",
                "outlets: { a: { type: queue, orderBy: name, ordered: true } }|cannot be combined",
                "rules: [{ when: 'TRUE', then: redirect, to: elsewhere }]|must be one of: out",
                "inboxes: { a: { expect: [{ name: b, by: '06:00', every: 1h }] } }|either the key by or the key every",
                "inboxes: { a: { expect: [{ name: b, every: 1h }, { name: b, every: 2h }] } }|the same name",
                "alerts: { a: { webhook: 'https://h/', on: [late] } }|must be one of: suspended, missing",
                "alerts: { a: { webhook: 'https://h/', secret: hunter-hunter-hunter-hunter } }|openssl rand",
                "alerts: { a: { webhook: 'https://h/ hunter' } }|must be an http or https URL",
                "alerts: { a: { email: ops, smtp: 'smtp://h', from: a@example.org } }|must be a mail address",
                "alerts: { a: { email: a@example.org, smtp: 'smtp://me:hunter@h', from: a@example.org } }|the keys user and password"
            })
    void aWrongSettingForFlowOrAlertsIsRefusedWithItsCause(String yaml, String cause) {
        assertThatThrownBy(() -> read(yaml.getBytes(UTF_8)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hunter");
    }

    @Test
    void ratesTimesAndDaysAreReadAsPeopleTypeThem() throws IOException {
        String yaml = """
  outlets:
    a:
      type: folder
      path: a
      timeZone: Europe/Berlin
      rate: { deliveries: 100 / 15 min, bytes: 1.5 MB/s }
      window: { from: 6:30, to: 24:00, days: [Monday, TUE, thurs] }
  """;

        assertThat(read(yaml.getBytes(UTF_8))
                        .routing()
                        .outlets()
                        .get("a")
                        .policy()
                        .flow())
                .isEqualTo(new FlowPolicy(
                        new Rate(100, Duration.ofMinutes(15)),
                        new Rate(1_500_000, Duration.ofSeconds(1)),
                        new Window(
                                LocalTime.of(6, 30),
                                LocalTime.MIDNIGHT,
                                Set.of(DayOfWeek.MONDAY, DayOfWeek.TUESDAY, DayOfWeek.THURSDAY),
                                ZoneId.of("Europe/Berlin")),
                        null,
                        Duration.ofHours(1)));
    }

    @Test
    void aReloadNeverFallsBackToTheDefaultOutlet() throws IOException {
        ConfigSnapshot snapshot = read(TYPICAL.getBytes(UTF_8)).snapshot();
        String withoutOutlets = "inboxes: { orders: {} }";
        read(withoutOutlets.getBytes(UTF_8));

        assertThatThrownBy(() -> snapshot.reload(warning -> {})).hasMessageContaining("needs its outlets");
        assertThatThrownBy(() -> snapshot.withCentralRouting(withoutOutlets)).hasMessageContaining("needs its outlets");
    }

    @Test
    void theTextOfTheDefaultOutletMeansAnotherOutletInAFile() throws IOException {
        Config written = read("outlets: { out: { type: folder, path: out, ifExists: rename } }".getBytes(UTF_8));

        assertThat(written.routing().outlets().get("out").version())
                .isNotEqualTo(read(new byte[0]).routing().outlets().get("out").version());
    }

    @Test
    void aListOfChangesNamesTheRemovedDefaults() throws IOException {
        ConfigSnapshot snapshot = read(new byte[0]).snapshot();

        assertThat(snapshot.changesTo(snapshot.withCentralRouting(TYPICAL).snapshot()))
                .containsExactly(
                        "Inbox default is removed.",
                        "Inbox orders is added.",
                        "Outlet out is removed.",
                        "Outlet archive is added.");
    }

    @Test
    void aReloadNamesTheSettingsWhoseFilesHaveChanged() throws IOException {
        Path secret = Files.writeString(folder.resolve("secret"), "0123456789abcdef");
        Config first = read("""
                database: { url: 'jdbc:postgresql://db/x', password: '${file:secret}' }
                tokens: { ops: { secrets: ['${file:secret}'], allow: [read] } }
                outlets: { rows: { type: table, table: t, format: csv, header: true, createWith: secret } }
                """.getBytes(UTF_8));
        ConfigSnapshot snapshot = first.snapshot();
        List<String> warnings = new ArrayList<>();
        assertThat(snapshot.changesTo(snapshot.reload(warnings::add).snapshot()))
                .isEmpty();
        assertThat(warnings).isEmpty();

        Files.writeString(secret, "fedcba9876543210");
        Config reloaded = snapshot.reload(warnings::add);

        assertThat(snapshot.changesTo(reloaded.snapshot()))
                .containsExactly("Outlet rows changes its createWith.", "Token ops changes its secrets.");
        assertThat(reloaded.routing().outlets().get("rows").version())
                .isNotEqualTo(first.routing().outlets().get("rows").version());
        assertThat(warnings).containsExactly("The change of database takes effect only at the next start");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "outlets: { a: { type: queue, filter: \"name LIKE '%*%' ESCAPE '!' AND inbox LIKE 'def%'\" } }",
                "outlets: { a: { type: folder, path: '“new” \u200Cfiles/c$' } } # pasted\u00A0comment",
                "outlets: { a: { type: folder, path: \"my\\U000000A0files\" } }",
                "database: { url: 'jdbc:postgresql://db/x', password: 'pa$WORD' }",
                "rules: [ { when: \"outlet IN ('out') AND 'default' = inbox AND code = 'x'\", then: retry } ]"
            })
    void acceptsWhatOnlyResemblesAMistake(String yaml) throws IOException {
        assertThat(read(yaml.getBytes(UTF_8)).routing().outlets()).hasSize(1);
    }

    static Stream<byte[]> waysToSaveAFile() {
        return Stream.of(
                TYPICAL.getBytes(UTF_8),
                ("\uFEFF" + TYPICAL.replace("\n", "\r\n")).getBytes(UTF_8),
                ("\uFEFF" + TYPICAL).getBytes(StandardCharsets.UTF_16LE),
                ("---\n" + TYPICAL.replace("\n", "  \n").strip()).getBytes(UTF_8));
    }

    @ParameterizedTest
    @MethodSource("waysToSaveAFile")
    void readsAFileHoweverItWasSaved(byte[] bytes) throws IOException {
        Config config = read(bytes);

        assertThat(config.routing().inboxes().get("orders"))
                .isEqualTo(inbox("orders", 3L << 29, PayloadRetention.of(Duration.ofHours(2))));
        assertThat(((FolderOutletDefinition)
                                config.routing().outlets().get("archive").definition())
                        .path())
                .isEqualTo(folder.resolve("out/bücher"));
    }

    @Test
    void secretsFromVariablesAndFilesAreNotExpandedAgain() throws IOException {
        Files.writeString(folder.resolve("secret"), "p${x}w\r\n");
        Config config = read("database: { url: 'jdbc:postgresql://db/x', user: '${WHO}', password: '${file:secret}' }"
                .getBytes(UTF_8));

        assertThat(config.database()).isEqualTo(new DatabaseLogin("jdbc:postgresql://db/x", "${me}", "p${x}w"));
        assertThat(config.toString()).doesNotContain("p${x}w");
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(
                        "rules:\n  - { when: \"outlet = 'ot'\", then: terminate }",
                        "line 2: rules.1.when names the outlet 'ot', which does not exist. Use one of: out"),
                Arguments.of(
                        "rules:\n  - { when: \"outlet NOT IN ('out', 'ot')\", then: terminate }",
                        "names the outlet 'ot'"),
                Arguments.of(
                        "rules:\n  - { when: \"'Permanent' <> category\", then: retry }",
                        "names the category 'Permanent'"),
                Arguments.of("outlets:\n  a: { type: queue, filter: inbox = 'ordrs' }", "names the inbox 'ordrs'"),
                Arguments.of("outlets:\n  a: { type: queue, filter: name LIKE '*.csv' }", "LIKE '%.csv'"),
                Arguments.of("outlets:\n  a: { type: queue, filter: name = '*.csv' }", "name LIKE '%.csv'"),
                Arguments.of(
                        "outlets:\n  a: { type: folder, path: $HOME/archive }",
                        "Write ${HOME}, and put the value in quotes if it is inside { }"),
                Arguments.of(
                        "outlets:\n  a: { type: folder, path: ~/archive }",
                        "Write ${HOME}, and put the value in quotes"),
                Arguments.of("outlets:\n  a:\n    fileName: {date}/{name}", "in quotes"),
                Arguments.of("outlets:\n  a: { type: folder, fileName: {date}/{name} }", "in quotes"),
                Arguments.of("outlets:\n  a: { type: folder, path: '%APPDATA%\\a' }", "Write ${APPDATA}"),
                Arguments.of("tokens:\n  a: { secrets: [$THE_PARTNERS_TOKEN], allow: read }", "Write ${NAME}"),
                Arguments.of(
                        "stores:\n  a: { type: s3, s3Bucket: pay }",
                        "stores.a.s3Bucket is not a setting. Did you mean bucket?"),
                Arguments.of("inboxes:\n  a: { unpack: true }", "unpack is not a setting. The keys here are"),
                Arguments.of(
                        "outlets:\n  a: { type: folder, path: “archive” }",
                        "line 2: outlets.a.path is in curly quotes"),
                Arguments.of(
                        "inboxes:\n\u00A0\u00A0a: {}", "line 2: column 1 has an invisible character (no-break space)"),
                Arguments.of("data: ar\u00ADchive", "soft hyphen"),
                Arguments.of("rules:\n  – when: 'TRUE'\n    then: retry", "line 2: this line starts with –"),
                Arguments.of(
                        "inboxes:\n  a:\n    maxsize: 1GB",
                        "line 3: inboxes.a.maxsize is not a setting. Did you mean maxSize?"),
                Arguments.of("\noutlet: {}", "line 2: outlet is not a setting. Did you mean outlets?"),
                Arguments.of("inboxes:\n  a: { store: dsk }", "line 2: inboxes.a.store must be one of: disk, db"),
                Arguments.of("inboxes:\n  a: { maxSize: 10G }", "line 2: inboxes.a.maxSize must be a size"),
                Arguments.of("inboxes:\n  a: { maxSize: 9999999999TiB }", "must be a size"),
                Arguments.of("inboxes:\n  a: { keep: 10 }", "must be a duration"),
                Arguments.of("inboxes:\n  a: { publish: no }", "must be one of: true, false"),
                Arguments.of("inboxes:\n  a: {}\n  a: {}", "line 3: inboxes.a is also set on line 2"),
                Arguments.of("inboxes:\n  a/b: {}", "is not a valid name"),
                Arguments.of("inboxes:\n\ta: {}", "line 2: this is not YAML"),
                Arguments.of("\noutlets: {}", "line 2: outlets is empty. Name at least one"),
                Arguments.of("inboxes:\n  # a: {}", "line 1: inboxes is empty"),
                Arguments.of("inboxes:\n  - a", "must hold keys and values"),
                Arguments.of("stores:\n  a: { type: s3, bucket: 's3://pay' }", "only a bucket name"),
                Arguments.of(
                        "stores:\n  a: { type: s3, bucket: pay, prefix: " + "a".repeat(200) + " b }", "must be a path"),
                Arguments.of("stores:\n  a: { type: s3, bucket: pay, accessKey: k }", "needs the key secretKey"),
                Arguments.of("stores:\n  a: { type: s3, bucket: pay, bufferSize: 1MiB }", "must be from 5MiB"),
                Arguments.of("stores:\n  a: { type: postgres, bucket: pay }", "stores.a.bucket is not a setting"),
                Arguments.of(
                        "stores:\n  a: { type: s3, bucket: pay, prefix: x }\n  b: { type: s3, bucket: pay, prefix: x/ }",
                        "has the same location as store a"),
                Arguments.of("outlets:\n  a: { type: folder }", "line 2: outlets.a needs the key path"),
                Arguments.of("outlets:\n  a: { type: folder, path: o, fileName: {name} }", "in quotes"),
                Arguments.of("outlets:\n  a: { type: folder, path: o, fileName: '{nmae}' }", "unknown field {nmae}"),
                Arguments.of("outlets:\n  a: { type: folder, path: cloakroom-data }", "overlaps"),
                Arguments.of(
                        "stores:\n  a: { type: folder, path: s }\n  b: { type: folder, path: s/ }",
                        "the folder of store a"),
                Arguments.of(
                        "outlets:\n  a: { type: queue }\n  b: { type: queue }", "line 2: outlets.a needs a filter"),
                Arguments.of(
                        "outlets:\n  a:\n    type: queue\n    filter: nmae = 'x'",
                        "line 4: outlets.a.filter has the unknown identifier nmae"),
                Arguments.of("outlets:\n  a: { type: queue, path: o }", "outlets.a.path is not a setting"),
                Arguments.of("outlets:\n  a: { type: queue, queue: cloakroom.replies }", "neither with cloakroom."),
                Arguments.of(
                        "outlets:\n  a: { type: queue, retry: { delay: 1m, maxDelay: 1s } }",
                        "not be shorter than delay"),
                Arguments.of(
                        "outlets:\n  a: { type: camel, uri: 'kafka:orders' }", "Add its jars to CLOAKROOM_CLASSPATH"),
                Arguments.of(
                        "outlets:\n  a: { type: camel, uri: 'file:out?fileExist=Ignore' }",
                        "cannot have fileExist=Ignore"),
                Arguments.of(
                        "outlets:\n  a: { type: sftp, url: 'sftp://me@h/in', password: x }",
                        "needs the key knownHosts"),
                Arguments.of(
                        "rules:\n  - { when: 'TRUE', then: drop }",
                        "line 2: rules.1.then must be one of: retry, terminate"),
                Arguments.of("rules:\n  - { when: 'TRUE', then: terminate, after: 1m }", "is only for then: retry"),
                Arguments.of("rules:\n  when: 'TRUE'", "must be a list"),
                Arguments.of("broker: { listen: '0.0.0.0:61616' }", "unless the configuration has tokens"),
                Arguments.of(
                        "tokens:\n  a: { secrets: [short], allow: [read] }", "line 2: tokens.a.secrets.1 is too short"),
                Arguments.of(
                        "tokens:\n  a: { secrets: [0123456789abcdef, 0123456789abcdef], allow: read }",
                        "is used twice"),
                Arguments.of(
                        "tokens:\n  a: { secrets: [0123456789abcdef], allow: ['send:none'] }",
                        "must be one of: send:default, receive:default, consume:out"),
                Arguments.of("tokens:\n  a: { secrets: [], allow: read }", "is empty"),
                Arguments.of("tls: { certificate: cloakroom.yaml, key: none }", "holds no certificate"),
                Arguments.of("outlets:\n  a: { type: folder, path: ${HOME} }", "in quotes"),
                Arguments.of(
                        "outlets:\n  a: { type: http, url: 'http://my_host/in' }", "A host name with _ needs an alias"),
                Arguments.of("inboxes:\n  a: { origins: 'https://app.example.org/upload' }", "with no path"),
                Arguments.of("inboxes:\n  a: { watch: { path: cloakroom-data/out } }", "is the folder of outlet out"),
                Arguments.of(
                        "inboxes:\n  a: { watch: { path: in } }\n  b: { watch: { path: in/ } }",
                        "is watched by inbox a"),
                Arguments.of("inboxes:\n  a: { watch: { path: in, include: '[a' } }", "is not a pattern"),
                Arguments.of("inboxes:\n  a: { transactions: required, watch: { path: in } }", "requires transactions"),
                Arguments.of("inboxes:\n  a: { from: 'kafka:orders' }", "Add its jars"),
                Arguments.of(
                        "stores: { s: { type: folder, path: /srv/s } }\ninboxes: { a: { from: 'file:/srv/s' } }",
                        "the folder of store s"),
                Arguments.of("inboxes:\n  a: { watch: { path: in, include: [*.csv] } }", "in quotes"),
                Arguments.of("inboxes:\n  a: { map: { xslt: none.xsl } }", "none.xsl is missing"),
                Arguments.of(
                        "inboxes:\n  a: { map: { xslt: cloakroom.yaml } }",
                        "line 2: inboxes.a.map.xslt does not compile"),
                Arguments.of("inboxes:\n  a: { map: { xslt: a.xsl, each: 'o:order' } }", "with no prefix"),
                Arguments.of("data: ${NOWHERE}", "line 1: data refers to the variable NOWHERE, which is not set"),
                Arguments.of("http: { listen: '0.0.0.0:8750' }", "must be on loopback"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void namesTheLineAndTheCause(String yaml, String expectedMessage) {
        assertThatThrownBy(() -> read(yaml.getBytes(UTF_8)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(expectedMessage);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "password: *hunter",
                "password: 'hunter",
                "password:hunter",
                "password: a,hunter",
                "url: 'jdbc:postgresql://me:hunter@db/x'",
                "url: 'postgres://db?password=hunter'"
            })
    void quotesNoSecret(String mistake) {
        assertThatThrownBy(() -> read(("database: { " + mistake + " }").getBytes(UTF_8)))
                .isInstanceOf(ConfigException.class)
                .hasMessageNotContaining("hunter");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "type: http, url: 'http://h/', headers: { Authorization Bearer hunter }",
                "type: http, url: 'http://h/', headers: { Authorization: 'hunter ä' }",
                "type: sftp, url: 'sftp://me:hunter@h/'",
                "type: camel, uri: 'file:out?token=hunter'",
                "type: camel, uri: 'nothing://me:hunter@h'"
            })
    void quotesNoSecretOfAnOutlet(String mistake) {
        assertThatThrownBy(() -> read(("outlets: { a: { " + mistake + " } }").getBytes(UTF_8)))
                .isInstanceOf(ConfigException.class)
                .hasMessageNotContaining("hunter");
    }

    @Test
    void namesAnEncodingThatItCannotRead() {
        assertThatThrownBy(() -> read(TYPICAL.getBytes(ISO_8859_1))).hasMessageContaining("not text in UTF-8");
    }

    private static Inbox inbox(String name, long maxSize, PayloadRetention keep) {
        return new Inbox(name, "disk", maxSize, keep, true, true, false, Duration.ofHours(24), List.of(), List.of());
    }

    private Config read(byte[] yaml) throws IOException {
        return Config.read(
                Files.write(folder.resolve("cloakroom.yaml"), yaml), Config.Overrides.NONE, Map.of("WHO", "${me}"));
    }
}
