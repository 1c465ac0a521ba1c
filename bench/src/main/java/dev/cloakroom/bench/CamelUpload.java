package dev.cloakroom.bench;

import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpServer;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpServerConfiguration;
import org.apache.camel.impl.DefaultCamelContext;

/**
 * A baseline: a plain Camel route from HTTP to a file, with streaming on, as Camel's manual advises for large bodies.
 */
public final class CamelUpload {
    private CamelUpload() {}

    /** The arguments are a port and a folder. */
    public static void main(String[] arguments) throws Exception {
        VertxPlatformHttpServerConfiguration http = new VertxPlatformHttpServerConfiguration();
        http.setBindHost("127.0.0.1");
        http.setBindPort(Integer.parseInt(arguments[0]));
        CamelContext camel = new DefaultCamelContext();
        camel.addService(new VertxPlatformHttpServer(http));
        RouteBuilder.addRoutes(
                camel,
                routes -> routes.from("platform-http:/upload?useStreaming=true")
                        .to("file:" + arguments[1] + "?fileName=upload")
                        .setBody()
                        .constant(""));
        camel.start();
        Thread.currentThread().join();
    }
}
