package dev.cloakroom.server.http;

import dev.cloakroom.server.config.Config;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Javalin and Jetty, set up to pass bodies and names through untouched. */
public final class WebServer implements AutoCloseable {
    /** For all but uploads, so that operators are answered however many of those are running. */
    private static final int OTHER_THREADS = MessageApi.MOST_WAITING + PayloadApi.MOST_DOWNLOADS + 32;

    private final Javalin javalin;

    private WebServer(Javalin javalin) {
        this.javalin = javalin;
    }

    public static WebServer start(ServerSocketChannel port, Config.Http settings, List<Api> apis) {
        return new WebServer(Javalin.start(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.startup.startupWatcherEnabled = false;
            config.http.compressionStrategy = CompressionStrategy.NONE;
            config.http.prefer405over404 = true;
            configureJetty(config, port, settings);
            Problems.install(config);
            apis.forEach(api -> api.addTo(config.routes));
        }));
    }

    private static void configureJetty(JavalinConfig config, ServerSocketChannel port, Config.Http settings) {
        QueuedThreadPool threads = new QueuedThreadPool(settings.maxUploads() + OTHER_THREADS, 4);
        threads.setName("http");
        config.jetty.threadPool = threads;
        config.jetty.modifyServletContextHandler(
                context -> context.getServletHandler().setDecodeAmbiguousURIs(true));
        config.jetty.addConnector((server, http) -> {
            // What is ambiguous in the path of a web page is ordinary in a file's name. No URL here is mapped to a
            // file.
            http.setUriCompliance(UriCompliance.UNSAFE);
            http.setSendServerVersion(false);
            http.setInputBufferSize(64 * 1024);
            ServerConnector connector = new ServerConnector(server, new HttpConnectionFactory(http));
            connector.setIdleTimeout(settings.idleTimeout().toMillis());
            try {
                connector.open(port);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return connector;
        });
    }

    @Override
    public void close() {
        javalin.stop();
    }
}
