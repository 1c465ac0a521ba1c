package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Problem;
import dev.cloakroom.protocol.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.commons.io.file.PathUtils;
import org.awaitility.Awaitility;
import org.jdbi.v3.core.Jdbi;

/** A node that runs as a process in its own temporary folder. It keeps its ports across restarts. */
final class NodeProcess implements AutoCloseable {
    /** Starts at random, because two test JVMs run at the same time. */
    private static final AtomicInteger NEXT_PORT = new AtomicInteger(new Random().nextInt(12_000));

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
        Awaitility.setDefaultPollDelay(Duration.ZERO);
        // Most conditions become true within a few milliseconds, so the first polls are more frequent.
        Awaitility.setDefaultPollInterval((count, previous) -> Duration.ofMillis(Math.min(100, 10L * count)));
        Awaitility.pollInSameThread();
    }

    static final String BROKER = "broker: { listen: '127.0.0.1:${BROKER_PORT}' }\n";

    final Path home;
    final Map<String, String> environment = new HashMap<>(Map.of("JAVA_OPTS", "-Xmx128m"));
    final int port = freePort();
    final int brokerPort = freePort();
    final Cloakroom client = Cloakroom.at(url("")).withPatience(Duration.ZERO);
    private Process process;

    NodeProcess(String yaml) throws IOException {
        home = PackagedProduct.newHome();
        configure(yaml);
    }

    static NodeProcess started(String yaml) throws Exception {
        return new NodeProcess(yaml).start();
    }

    /** Stays below the ports that the kernel assigns, because it could give one away before the node has started. */
    static int freePort() throws IOException {
        while (true) {
            int port = 20_000 + NEXT_PORT.getAndIncrement() % 12_000;
            try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return free.getLocalPort();
            } catch (BindException e) {
                // Another program has this port.
            }
        }
    }

    void configure(String yaml) throws IOException {
        Files.writeString(home.resolve("cloakroom.yaml"), yaml);
    }

    /** Returns external connections to the embedded broker. The configuration must include {@link #BROKER}. */
    ActiveMQConnectionFactory broker() {
        return new ActiveMQConnectionFactory("tcp://127.0.0.1:" + brokerPort);
    }

    /** Starts the node with the launcher. A new embedded database is copied from {@link PostgresTemplate}. */
    NodeProcess start() throws Exception {
        boolean hasExternalDatabase =
                Files.readString(home.resolve("cloakroom.yaml")).lines().anyMatch(line -> line.startsWith("database:"));
        if (!hasExternalDatabase && Files.notExists(data(""))) {
            PostgresTemplate.copyTo(data("postgres"));
        }
        return start(List.of(PackagedProduct.LAUNCHER));
    }

    NodeProcess start(List<String> launcher) throws Exception {
        launch(launcher);
        // A start takes seconds, but a minute if other nodes keep the processors busy.
        await().atMost(Duration.ofMinutes(3))
                .until(() -> log().contains("Cloakroom is ready at ") || !process.isAlive());
        assertThat(process.isAlive())
                .as("the node is running. Its log: %s", log())
                .isTrue();
        return this;
    }

    /** Starts a node that is expected to exit by itself, and returns its exit status and its log. */
    PackagedProduct.Result startAndAwaitExit() throws Exception {
        launch(List.of(PackagedProduct.LAUNCHER));
        return new PackagedProduct.Result(awaitExit(), "", log());
    }

    /** Sends SIGTERM, and returns the exit status. */
    int stop() throws InterruptedException {
        requestStop();
        return awaitExit();
    }

    void requestStop() {
        process.destroy();
    }

    void kill() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    /** Sends a signal, such as {@code STOP}, {@code CONT} or {@code HUP}. */
    void signal(String name) throws Exception {
        shell("kill -" + name + " " + process.pid()).ok();
    }

    int awaitExit() throws InterruptedException {
        assertThat(process.waitFor(90, TimeUnit.SECONDS)).as("the node ends").isTrue();
        return process.exitValue();
    }

    /** Returns the output of the latest process. */
    String log() throws IOException {
        return new String(Files.readAllBytes(home.resolve("node.log")), UTF_8);
    }

    Path data(String path) {
        return home.resolve("cloakroom-data").resolve(path);
    }

    URI url(String path) {
        return URI.create("http://127.0.0.1:" + port + path);
    }

    PackagedProduct.Result run(String... arguments) throws Exception {
        return PackagedProduct.run(home, commandEnvironment(), arguments);
    }

    PackagedProduct.Result shell(String script) throws Exception {
        return PackagedProduct.exec(home, commandEnvironment(), List.of("bash", "-euo", "pipefail", "-c", script));
    }

    Map<String, String> commandEnvironment() {
        return Map.of(
                "CLOAKROOM_URL",
                url("").toString(),
                "CLOAKROOM",
                PackagedProduct.LAUNCHER,
                "XDG_STATE_HOME",
                home.resolve("state").toString());
    }

    /** Starts a command, whose output goes to the files NAME.out and NAME.err. */
    Process spawn(String name, String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of(PackagedProduct.LAUNCHER), Stream.of(arguments))
                                .toList())
                .directory(home.toFile())
                .redirectOutput(home.resolve(name + ".out").toFile())
                .redirectError(home.resolve(name + ".err").toFile());
        builder.environment().putAll(commandEnvironment());
        return builder.start();
    }

    List<Message> messagesNamed(String name) throws IOException {
        return client.messages(Query.all().name(name)).items();
    }

    static <T> T json(HttpResponse<byte[]> response, Class<T> type) {
        return Json.read(new String(response.body(), UTF_8), type);
    }

    Message send(String inbox, String name, byte[] bytes) throws IOException {
        return client.send(inbox, Parcel.of(new ByteArrayInputStream(bytes)).name(name));
    }

    Message awaitSettled(Message message) throws IOException {
        return client.await(message.id(), Duration.ofSeconds(60));
    }

    /** Waits until a message is no longer pending, and returns its only delivery. */
    Delivery awaitDelivery(Message message) throws IOException {
        List<Delivery> deliveries = awaitSettled(message).deliveries();
        assertThat(deliveries).hasSize(1);
        return deliveries.get(0);
    }

    HttpResponse<byte[]> request(String method, String path, byte[] body, String... headers) throws Exception {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(url(path)).method(method, BodyPublishers.ofByteArray(body));
        return HTTP.send(
                (headers.length == 0 ? request : request.headers(headers)).build(), BodyHandlers.ofByteArray());
    }

    HttpResponse<byte[]> get(String path, String... headers) throws Exception {
        return request("GET", path, new byte[0], headers);
    }

    HttpResponse<byte[]> post(String path, String body) throws Exception {
        return request("POST", path, body.getBytes(UTF_8));
    }

    static Problem problem(HttpResponse<byte[]> response) {
        assertThat(response.headers().firstValue("Content-Type")).hasValue("application/problem+json");
        Problem problem = Json.read(new String(response.body(), UTF_8), Problem.class);
        assertThat(problem.status()).isEqualTo(response.statusCode());
        return problem;
    }

    /** Waits until every store is empty, according to both the catalog and an audit of the stores. */
    void awaitEmptyStores() {
        await().untilAsserted(() -> {
            assertThat(client.status().stores().values()).containsOnly(new Status.Holdings(0, 0, 0));
            assertThat(client.check(true).problems()).isEmpty();
        });
    }

    Optional<ProcessHandle> postgres() throws IOException {
        Path pidFile = data("postgres/data/postmaster.pid");
        return Files.exists(pidFile)
                ? ProcessHandle.of(Long.parseLong(Files.readAllLines(pidFile).get(0)))
                : Optional.empty();
    }

    /** Connects to the embedded database, which must be running. */
    Jdbi database() throws IOException {
        String databasePort =
                Files.readAllLines(data("postgres/data/postmaster.pid")).get(3);
        return Jdbi.create(
                "jdbc:postgresql://127.0.0.1:" + databasePort + "/postgres",
                "cloakroom",
                Files.readString(data("postgres/password")).strip());
    }

    /** Kills the node and its database, which is faster than {@link #stop}, and deletes its folder. */
    @Override
    public void close() throws Exception {
        if (process != null) {
            List<ProcessHandle> children =
                    process.isAlive() ? process.descendants().toList() : List.of();
            kill();
            children.forEach(ProcessHandle::destroy);
            System.out.println(log());
        }
        if (postgres().isPresent()) {
            PackagedProduct.killPostgres(data("postgres"), "-QUIT");
        }
        PathUtils.deleteDirectory(home);
    }

    private void launch(List<String> launcher) throws IOException {
        if (process != null) {
            System.out.println(log());
        }
        List<String> command = new ArrayList<>(launcher);
        command.addAll(List.of("serve", "--config", "cloakroom.yaml", "--listen", "127.0.0.1:" + port));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("node.log").toFile());
        builder.environment().putAll(environment);
        builder.environment().put("BROKER_PORT", Integer.toString(brokerPort));
        builder.environment()
                .merge(
                        "JAVA_OPTS", // At this level the log has each step and each route, and drops no repeat.
                        "-Dcloakroom.log=DEBUG " + PackagedProduct.QUICK_START,
                        (own, defaults) -> defaults + " " + own);
        process = builder.start();
    }
}
