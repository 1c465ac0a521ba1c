package dev.cloakroom.junit;

import dev.cloakroom.client.Cloakroom;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives a test class a real Cloakroom node, with its own PostgreSQL and Artemis, and removes it afterwards. The node runs
 * in another process, so its libraries never meet yours.
 *
 * <pre>{@code
 * @RegisterExtension
 * static final CloakroomExtension NODE = new CloakroomExtension("outlets: { out: { type: folder, path: out } }");
 * }</pre>
 *
 * <p>With {@code @ExtendWith(CloakroomExtension.class)}, a test can instead take the extension or its {@link Cloakroom}
 * client as a parameter. A field that is not static gives each test its own node.
 */
public final class CloakroomExtension
        implements BeforeAllCallback, AfterAllCallback, BeforeEachCallback, AfterEachCallback, ParameterResolver {
    private static final String DEFAULT_CONFIGURATION = """
            inboxes:
              default: {}
              jms: { publish: false }
            outlets:
              out: { type: folder, path: out }
            """;

    private final String configuration;
    private final Map<String, String> environment = new HashMap<>();
    private @Nullable TestNode node;

    /** The test or class that started the node. Nested classes share it. */
    private @Nullable ExtensionContext owner;

    /** Uses the inbox {@code default}, which delivers to the folder {@code out}, and the inbox {@code jms} for the JMS wrapper. */
    public CloakroomExtension() {
        this(DEFAULT_CONFIGURATION);
    }

    /**
     * Uses your own configuration. Its relative paths are in a temporary folder. Leave out {@code broker}, because the
     * extension sets it.
     */
    public CloakroomExtension(String yaml) {
        configuration = yaml;
    }

    /** Sets a variable that the configuration can use as <code>${NAME}</code>. Call it before the node starts. */
    public CloakroomExtension withEnvironment(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Returns a client for the node. If the configuration has tokens, call {@link Cloakroom#withToken} on it. */
    public Cloakroom client() {
        return node().client;
    }

    /** Returns the URL of the node's HTTP API. */
    public URI url() {
        return node().url;
    }

    /** Returns the URL of the node's broker, for consumers of queue outlets. Applications cannot create queues there. */
    public String brokerUrl() {
        return "tcp://127.0.0.1:" + node().brokerPort;
    }

    /** Returns the folder that a relative path in the configuration names. It is created if it is missing. */
    public Path folder(String path) throws IOException {
        return Files.createDirectories(node().home.resolve(path));
    }

    /** Returns what the node has logged. */
    public String log() throws IOException {
        return node().log();
    }

    /** Stops the node, to test an outage. Its data and its ports are kept. */
    public void stop() throws InterruptedException {
        node().stop();
    }

    /** Starts the node again after {@link #stop}. It does nothing if the node is running. */
    public void start() throws IOException, InterruptedException {
        node().start();
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException, InterruptedException {
        if (node == null) {
            TestNode created = new TestNode(configuration, environment);
            boolean isStarted = false;
            try {
                created.start();
                isStarted = true;
            } finally {
                if (!isStarted) {
                    created.remove();
                }
            }
            node = created;
            owner = context;
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException, InterruptedException {
        beforeAll(context);
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException, InterruptedException {
        afterAll(context);
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException, InterruptedException {
        if (context.equals(owner)) {
            TestNode ending = node();
            node = null;
            owner = null;
            ending.remove();
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return List.of(Cloakroom.class, CloakroomExtension.class)
                .contains(parameter.getParameter().getType());
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Cloakroom.class ? client() : this;
    }

    private TestNode node() {
        if (node == null) {
            throw new IllegalStateException(
                    "The node runs only during the tests. Register the extension with @RegisterExtension or @ExtendWith.");
        }
        return node;
    }
}
