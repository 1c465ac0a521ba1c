package dev.cloakroom.connectors.scan;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the settings of a step of type {@code scan}. */
public final class ScanStepProvider implements StepProvider {
    @Override
    public String type() {
        return "scan";
    }

    @Override
    public List<String> keys() {
        return List.of("clamd", "timeout");
    }

    @Override
    public StreamStep parse(ConfigSection settings) {
        ConfigValue clamd = settings.require("clamd");
        return new ScanStep(
                new ClamdClient(
                        clamd.asString().contains("/")
                                ? UnixDomainSocketAddress.of(clamd.asPath())
                                : clamd.parse(ScanStepProvider::hostAndPort)),
                settings.get("timeout").map(time -> time.asDurationUpToDays(1)).orElse(Duration.ofMinutes(3)));
    }

    private static SocketAddress hostAndPort(String text) {
        Matcher parts =
                Pattern.compile("(\\[[0-9A-Fa-f:.]+]|[\\w.-]+):([1-9]\\d{0,4})").matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
            throw new IllegalArgumentException("must be HOST:PORT, such as 127.0.0.1:3310, or the path of a socket");
        }
        return InetSocketAddress.createUnresolved(parts.group(1), Integer.parseInt(parts.group(2)));
    }
}
