package dev.cloakroom.server.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An address to listen on. Port 0 is any that is free. */
public record Listen(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(\\[[0-9A-Fa-f:.]+]|[A-Za-z0-9.-]+):(\\d{1,5})");
    private static final Pattern LOOPBACK =
            Pattern.compile("localhost|127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}|\\[::1]");

    /** Throws {@link IllegalArgumentException} unless the text is a loopback host and a port. */
    public static Listen parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
            throw new IllegalArgumentException("must be HOST:PORT, such as 127.0.0.1:8750");
        }
        if (!isLoopback(parts.group(1))) {
            throw new IllegalArgumentException(
                    "must be on loopback, such as 127.0.0.1:8750, because the node asks nobody for a password");
        }
        return new Listen(parts.group(1), Integer.parseInt(parts.group(2)));
    }

    public static boolean isLoopback(String host) {
        return LOOPBACK.matcher(host).matches();
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
