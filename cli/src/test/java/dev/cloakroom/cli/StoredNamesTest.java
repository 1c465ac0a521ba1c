package dev.cloakroom.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.core.spi.FilterReply;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.cloakroom.engine.status.HealthChecker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins the formats that users keep on disk, and the class names that are written in files other than Java sources. */
class StoredNamesTest {
    private static final Pattern CLASS_NAME = Pattern.compile("dev\\.cloakroom(\\.[a-z]+)+\\.[A-Z]\\w*");

    @Test
    void decryptsAnExportOfTheFirstRelease() {
        byte[] export = """
                cloakroom-encrypted 1
                AT7eb3je5OkQWqx9J0M+8aqzk0NB8WGacF3bhPrF02Zrv/FHff1yAJ1EVottUVe7DaYtHmE/wOk=
                """.getBytes(UTF_8);

        assertThat(PassphraseCipher.isEncrypted(export)).isTrue();
        assertThat(PassphraseCipher.decrypt(export, "a test passphrase".toCharArray()))
                .asString(UTF_8)
                .isEqualTo("inboxes: {}\n");
    }

    @Test
    void anEncryptedExportIsAHeaderAndLinesOfBase64() throws Exception {
        // 16 bytes of salt, 12 of nonce, 16 of ciphertext and 16 of tag make 80 characters.
        assertThat(PassphraseCipher.encrypt(new byte[16], "a test passphrase".toCharArray()))
                .matches("cloakroom-encrypted 1\n[A-Za-z0-9+/]{76}\n[A-Za-z0-9+/]{4}\n");
    }

    @Test
    void aFailedSendLeavesAResumeFileWithTheTokenOfItsKeys(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("a.csv"), "1,2");
        Files.setLastModifiedTime(file, FileTime.from(Instant.parse("2026-01-02T03:04:05Z")));
        List<Headers> requests = new CopyOnWriteArrayList<>();
        HttpServer stub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        stub.createContext("/", exchange -> {
            requests.add(exchange.getRequestHeaders());
            reject(exchange);
        });
        stub.start();
        String url = "http://127.0.0.1:" + stub.getAddress().getPort();
        try {
            send(folder, "--url=" + url, "--inbox=orders", "--sender=acme", "--type=text/csv", "-pa=b", "a.csv");
        } finally {
            stub.stop(0);
        }

        String identity = """
                ["%s","orders","null","acme","text/csv","null","{a=b}","false","%s 3 2026-01-02T03:04:05Z"]""".formatted(url, file.toRealPath());
        Path resumeFile = folder.resolve("state/cloakroom/sends/" + UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)));
        assertThat(resumeFile).content(UTF_8).matches("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
        assertThat(requests)
                .extracting(headers -> headers.getFirst("Idempotency-Key"))
                .containsExactly(Files.readString(resumeFile) + "/0");
    }

    @Test
    void theClassesNamedInLogbackXmlExist() throws Exception {
        List<String> names = classNamesIn("src/main/resources/logback.xml");

        assertThat(names).contains(LogLayout.class.getName(), RepeatedLogFilter.class.getName());
        for (String name : names) {
            Class.forName(name, false, getClass().getClassLoader());
        }
    }

    @Test
    void theLogFilterRecognizesTheHealthLoggerByName() {
        LoggingEvent warning = new LoggingEvent(
                "", new LoggerContext().getLogger(HealthChecker.class), Level.WARN, "Not ready", null, null);
        RepeatedLogFilter filter = new RepeatedLogFilter();

        assertThat(List.of(filter.decide(warning), filter.decide(warning))).containsOnly(FilterReply.NEUTRAL);
    }

    @Test
    void theLauncherAndThePomNameTheMainClass() throws Exception {
        assertThat(classNamesIn("../cloakroom")).containsOnly(Main.class.getName());
        assertThat(classNamesIn("pom.xml")).containsOnly(Main.class.getName());
    }

    private static List<String> classNamesIn(String file) throws IOException {
        return CLASS_NAME
                .matcher(Files.readString(Path.of(file)))
                .results()
                .map(match -> match.group())
                .toList();
    }

    /** Runs {@code send} in a process of its own, because the resume file's folder comes from the environment. */
    private static void send(Path folder, String... arguments) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "send")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output").toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().keySet().removeIf(name -> name.startsWith("CLOAKROOM_"));
        builder.environment().put("XDG_STATE_HOME", folder.resolve("state").toString());
        Process process = builder.start();
        try {
            assertThat(process.waitFor(1, TimeUnit.MINUTES)).isTrue();
            assertThat(folder.resolve("output")).content(UTF_8).contains("Rejected by the stub.");
        } finally {
            process.destroyForcibly();
        }
    }

    private static void reject(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getRequestBody().readAllBytes();
            byte[] problem = """
                    {"title": "Bad Request", "status": 400, "code": "bad-request", "detail": "Rejected by the stub."}
                    """.getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "application/problem+json");
            exchange.sendResponseHeaders(400, problem.length);
            exchange.getResponseBody().write(problem);
        }
    }
}
