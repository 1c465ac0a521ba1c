package dev.cloakroom.cli;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.client.Nack;
import dev.cloakroom.client.PolledDelivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Placeholder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Pipes payloads to a program for {@code consume}. No shell is involved, so a sender's text is never interpreted. */
final class CommandSink implements ConsumeCommand.Sink {
    /** {@code EX_DATAERR} of sysexits.h: the input is wrong, so a retry would fail too. */
    private static final int BAD_DATA = 65;

    private static final String PROPERTY_PREFIX = "CLOAKROOM_PROP_";

    private final List<String> command;
    private volatile @Nullable Process running;

    CommandSink(List<String> command) {
        this.command = command;
        Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    }

    @Override
    public String accept(PolledDelivery delivery) throws Nack, IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.INHERIT)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().keySet().removeIf(name -> name.startsWith(PROPERTY_PREFIX));
        builder.environment().putAll(variables(delivery));
        Process process = builder.start();
        running = process;
        try (InputStream payload = delivery.openPayload()) {
            try (InputWatchdog unused = new InputWatchdog(process)) {
                feed(payload, process.getOutputStream());
            }
            int status = process.waitFor();
            if (status != 0) {
                throw new Nack(
                        "exit-" + status,
                        status == BAD_DATA ? DeliveryError.Category.PERMANENT : DeliveryError.Category.TRANSIENT,
                        "The consumer's command exited with status " + status + ".");
            }
            return "";
        } finally {
            kill();
        }
    }

    /** Reads the whole payload even if the program stops reading, because only its end proves the checksum. */
    private static void feed(InputStream payload, OutputStream input) throws Nack {
        byte[] block = new byte[64 * 1024];
        boolean isReading = true;
        for (int count; (count = ConsumeCommand.read(payload, block)) >= 0; ) {
            try {
                if (isReading) {
                    input.write(block, 0, count);
                }
            } catch (IOException closedByProgram) {
                isReading = false;
            }
        }
        IOUtils.closeQuietly(input);
    }

    /** Kills the program before its input is closed, so that it cannot take a part of a payload for the whole. */
    private void kill() {
        Process process = running;
        if (process != null && process.isAlive()) {
            List<ProcessHandle> children = process.descendants().toList();
            process.toHandle().destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private static Map<String, String> variables(PolledDelivery delivery) {
        Placeholder placeholder = delivery.placeholder();
        Map<String, String> variables = new HashMap<>(Map.of(
                "CLOAKROOM_MESSAGE_ID", placeholder.messageid().toString(),
                "CLOAKROOM_DELIVERY_ID", placeholder.deliveryid().toString(),
                "CLOAKROOM_ATTEMPT", Integer.toString(placeholder.attempt()),
                "CLOAKROOM_OUTLET", placeholder.outlet(),
                "CLOAKROOM_NAME", placeholder.subject(),
                "CLOAKROOM_SIZE", Long.toString(placeholder.size()),
                "CLOAKROOM_CONTENT_TYPE", placeholder.datacontenttype(),
                "CLOAKROOM_SHA256", requireNonNullElse(placeholder.sha256(), ""),
                "CLOAKROOM_SENDER", requireNonNullElse(placeholder.sender(), "")));
        delivery.properties()
                .forEach((key, value) -> variables.put(PROPERTY_PREFIX + key.toUpperCase(Locale.ROOT), value));
        return variables;
    }
}
