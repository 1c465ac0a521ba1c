package dev.cloakroom.server.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An address to listen on. Port 0 means any free port. */
public record ListenAddress(String host, int port) {
    private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[[0-9A-Fa-f:.]+]|[A-Za-z0-9.-]+):(\\d{1,5})");
    private static final Pattern LOOPBACK =
            Pattern.compile("localhost|127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}|\\[::1]");

    /** Throws {@link IllegalArgumentException} unless the text is a host and a port. */
    public static ListenAddress parse(String text) {
        Matcher parts = HOST_AND_PORT.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
            throw new IllegalArgumentException("must be HOST:PORT, such as 127.0.0.1:8750");
        }

        return new ListenAddress(parts.group(1), Integer.parseInt(parts.group(2)));
    }

    /** Whether this is the wildcard address, which listens on all interfaces. */
    public boolean isWildcard() {
        return host.equals("0.0.0.0") || host.equals("[::]");
    }

    public static boolean isLoopback(String host) {
        return LOOPBACK.matcher(host).matches();
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
