package dev.cloakroom.connectors.queue;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.outlet.OutletProvider;
import java.util.List;
import java.util.stream.Stream;

/** Reads the settings of an outlet of type {@code queue}. */
public final class QueueOutletProvider implements OutletProvider {

    @Override
    public String type() {
        return "queue";
    }

    @Override
    public List<String> keys() {
        return Stream.concat(Stream.of("queue"), ACK_KEYS.stream()).toList();
    }

    @Override
    public OutletDefinition parse(ConfigSection settings) {
        String name = settings.get("queue")
                .map(queue -> queue.parse(QueueOutletProvider::queueName))
                .orElse(null);
        return "false".equalsIgnoreCase(name)
                ? new QueueOutletDefinition(null, true)
                : new QueueOutletDefinition(name, false);
    }

    private static String queueName(String text) {
        if (text.equalsIgnoreCase("true")) {
            throw new IllegalArgumentException(
                    "must be a queue's name, or false if the outlet is consumed only over HTTP");
        }
        if (!text.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,199}") || text.matches("(cloakroom|activemq)\\..*")) {
            throw new IllegalArgumentException(
                    "must be up to 200 letters, digits, dots, - and _, and start neither with cloakroom."
                            + " nor with activemq.");
        }
        return text;
    }
}
