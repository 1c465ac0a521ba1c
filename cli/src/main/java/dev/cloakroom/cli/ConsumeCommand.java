package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Nack;
import dev.cloakroom.client.PolledDelivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Placeholder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "consume",
        footer = {"  cloakroom consume workers --to incoming", "  cloakroom consume workers --count 1 -- gzip -t"},
        description =
                "Consumes a queue outlet over HTTP until Ctrl-C. It saves each payload in a folder, or pipes it to a command.")
final class ConsumeCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(index = "0", paramLabel = "OUTLET", description = "An outlet of type queue.")
    private String outlet = "";

    @Parameters(
            index = "1..*",
            paramLabel = "COMMAND",
            description =
                    "After --, a program and its arguments. It gets the payload on standard input, and the details in CLOAKROOM_ variables."
                            + " Exit status 0 is an ACK, 65 is a permanent NACK, and any other is a transient NACK.")
    private List<String> command = new ArrayList<>();

    @Option(
            names = "--to",
            paramLabel = "FOLDER",
            description = "The folder to save the payloads in. No file is ever replaced.")
    private @Nullable Path folder;

    @Option(
            names = "--count",
            paramLabel = "N",
            description = "Exit after N deliveries, with status 1 if any of them failed.")
    private long count = Long.MAX_VALUE;

    /** Processes one payload. */
    interface Sink {
        /**
         * Returns a description of the result.
         *
         * @throws Nack if this delivery has failed
         * @throws IOException if no delivery can succeed now, so that the command must stop
         */
        String accept(PolledDelivery delivery) throws Nack, IOException, InterruptedException;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if ((folder == null) == command.isEmpty()) {
            throw new CommandException(Main.EXIT_USAGE, "Specify either --to FOLDER, or -- and a command.");
        }
        if (count < 1) {
            throw new CommandException(Main.EXIT_USAGE, "--count must be at least 1.");
        }
        Sink sink = folder == null ? new CommandSink(command) : new FolderSink(folder);
        Cloakroom cloakroom = node.connect().withPatience(Duration.ofDays(365));
        boolean hasFailed = false;
        for (long done = 0; done < count; done++) {
            try (PolledDelivery delivery =
                    cloakroom.next(outlet, Duration.ofDays(36_500)).orElseThrow()) {
                hasFailed |= !process(delivery, sink);
            }
        }
        return hasFailed ? Main.EXIT_FAILED : Main.EXIT_OK;
    }

    private boolean process(PolledDelivery delivery, Sink sink) throws IOException, InterruptedException {
        Placeholder placeholder = delivery.placeholder();
        String result;
        try {
            result = sink.accept(delivery);
        } catch (Nack failure) {
            delivery.nack(failure);
            Terminal.error("Message " + placeholder.messageid() + " failed: " + failure.getMessage());
            return false;
        } catch (IOException e) {
            delivery.nack(new Nack(
                    "consumer-error",
                    DeliveryError.Category.TRANSIENT,
                    "The consumer failed: " + Main.errorMessage(e)));
            throw e;
        }
        delivery.ack();
        if (folder != null) {
            node.print(
                    Map.of(
                            "messageId",
                            placeholder.messageid(),
                            "deliveryId",
                            placeholder.deliveryid(),
                            "file",
                            result),
                    saved -> Terminal.print(result));
        }
        return true;
    }

    /** Reads the next block of a payload. A failed download fails only its own delivery. */
    static int read(InputStream payload, byte[] block) throws Nack {
        try {
            return payload.read(block);
        } catch (IOException e) {
            throw new Nack("download-failed", DeliveryError.Category.TRANSIENT, String.valueOf(e.getMessage()));
        }
    }
}
