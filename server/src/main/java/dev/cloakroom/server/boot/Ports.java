package dev.cloakroom.server.boot;

import dev.cloakroom.engine.lifecycle.StartException;
import dev.cloakroom.server.config.ListenAddress;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;

/** Binds TCP ports. */
final class Ports {
    private Ports() {}

    /** Binds the port. If that fails, the error names the setting that selects another port. */
    static ServerSocketChannel bind(ListenAddress listen, String setting) throws IOException {
        ServerSocketChannel port = ServerSocketChannel.open();
        try {
            port.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            return port.bind(new InetSocketAddress(listen.host(), listen.port()), 1_024);
        } catch (IOException e) {
            port.close();
            throw new StartException("Cloakroom cannot listen on " + listen + ": " + Failures.describe(e)
                    + ". Stop what is using that port, or choose another with " + setting + ".");
        }
    }
}
