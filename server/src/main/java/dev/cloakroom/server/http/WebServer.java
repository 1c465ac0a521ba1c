package dev.cloakroom.server.http;

import dev.cloakroom.common.tls.TlsCertificate;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.oidc.OidcClients;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.event.HandlerMetaInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Javalin and Jetty, configured to pass bodies and file names through unchanged. */
public final class WebServer implements AutoCloseable {
    /** Threads for requests other than uploads, so that operators get responses however many uploads are running. */
    private static final int OTHER_THREADS = MessageApi.MAX_WAITING
            + PollApi.MAX_POLLS
            + PayloadApi.MAX_DOWNLOADS
            + Requests.MAX_BODIES
            + EventApi.MAX_TAILS
            + EventPostingApi.MAX_POSTS
            + BodyDrainer.MAX_CONCURRENT
            + OidcClients.MAX_CONCURRENT
            + BackupApi.MAX_TRANSFERS
            + 32;

    private static final int IDLE_CONNECTIONS = 2_000;
    private static final Logger LOG = LoggerFactory.getLogger(WebServer.class);

    private final Javalin javalin;

    private WebServer(Javalin javalin) {
        this.javalin = javalin;
    }

    public static WebServer start(
            ServerSocketChannel port, Config.Http settings, @Nullable TlsCertificate tls, List<Api> apis) {
        return new WebServer(Javalin.start(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.startup.startupWatcherEnabled = false;
            config.http.compressionStrategy = CompressionStrategy.NONE;
            config.http.prefer405over404 = true;
            configureJetty(config, port, settings, tls);
            config.events.handlerAdded(WebServer::requireDeclaredPermission);
            ProblemHandler.install(config);
            apis.forEach(api -> api.addTo(config.routes));
        }));
    }

    private static void requireDeclaredPermission(HandlerMetaInfo route) {
        if (route.getHttpMethod().isHttpMethod()) {
            if (route.getRoles().size() != 1) {
                throw new IllegalStateException(
                        "The route " + route.getPath() + " must declare exactly one required permission");
            }
            LOG.debug("Route {} {}", route.getHttpMethod().name(), route.getPath());
        }
    }

    private static SslContextFactory.Server sslContextFactory(TlsCertificate tls) {
        SslContextFactory.Server context = new SslContextFactory.Server();
        context.setKeyStore(tls.store());
        context.setKeyStorePassword(tls.password());
        return context;
    }

    private static void configureJetty(
            JavalinConfig config, ServerSocketChannel port, Config.Http settings, @Nullable TlsCertificate tls) {
        QueuedThreadPool threads = new QueuedThreadPool(settings.maxUploads() + OTHER_THREADS, 4);
        threads.setName("http");
        config.jetty.threadPool = threads;
        config.jetty.modifyServletContextHandler(
                context -> context.getServletHandler().setDecodeAmbiguousURIs(true));
        config.jetty.addConnector((server, http) -> {
            // Characters that are ambiguous in the path of a web page are normal in a file name. This is safe, because
            // no URL here is mapped to a file.
            http.setUriCompliance(UriCompliance.UNSAFE);
            http.setSendServerVersion(false);
            http.setInputBufferSize(64 * 1024);
            http.setRequestHeaderSize(settings.maxHeaderSize());
            // A response can repeat the request's headers.
            http.setMaxResponseHeaderSize(2 * settings.maxHeaderSize());
            if (tls != null) {
                // No SNI check: the client verifies the host name, and a proxy may use a different one.
                http.addCustomizer(new SecureRequestCustomizer(false));
            }
            HttpConnectionFactory plain = new HttpConnectionFactory(http);
            ServerConnector connector = tls == null
                    ? new ServerConnector(server, plain)
                    : new ServerConnector(
                            server,
                            new TlsOnlyConnectionFactory(
                                    new SslConnectionFactory(sslContextFactory(tls), plain.getProtocol())),
                            plain);
            NetworkConnectionLimit limit =
                    new NetworkConnectionLimit(threads.getMaxThreads() + IDLE_CONNECTIONS, connector);
            limit.setEndPointIdleTimeout(5_000);
            server.addBean(limit);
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
