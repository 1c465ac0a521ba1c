package dev.cloakroom.e2e;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** An external Artemis that runs in its own process, so that a test can kill it. */
final class BrokerProcess implements AutoCloseable {
    final int port = NodeProcess.freePort();
    private final Path home;
    private Process process;

    BrokerProcess(Path home) throws IOException {
        this.home = Files.createDirectories(home);
        start();
    }

    public static void main(String[] arguments) throws Exception {
        ActiveMQServer broker = ExternalServers.broker(Path.of("").toAbsolutePath(), "tcp://127.0.0.1:" + arguments[0]);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                broker.stop();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }));
        broker.start();
        // Standard input closes when the test's JVM ends.
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }

    void start() throws IOException {
        process = new ProcessBuilder(
                        PackagedProduct.JAVA,
                        "-Xmx256m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        BrokerProcess.class.getName(),
                        Integer.toString(port))
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        home.resolve("broker.log").toFile()))
                .start();
        await().ignoreExceptions().untilAsserted(() -> {
            try (ActiveMQConnectionFactory connections = connections()) {
                connections.createContext().close();
            }
        });
    }

    ActiveMQConnectionFactory connections() {
        return new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port, "app", ExternalServers.BROKER_PASSWORD);
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
