package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import me.tongfei.progressbar.ProgressBar;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "send", description = "Uploads files, and prints one id a line.")
final class SendCommand implements Callable<Integer> {
    private static final String STANDARD_INPUT = "-";

    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(paramLabel = "FILE", arity = "1..*", description = "A file, or - for standard input.")
    private List<Path> files = new ArrayList<>();

    @Option(names = "--inbox", paramLabel = "NAME", description = "The inbox. Default: default.")
    private String inbox = "default";

    @Option(names = "--name", paramLabel = "N", description = "The message's name, in place of the file's.")
    private @Nullable String name;

    @Option(names = "--sender", paramLabel = "S", description = "Who sends.")
    private @Nullable String sender;

    @Option(
            names = {"-p", "--property"},
            paramLabel = "KEY=VALUE",
            description = "A property to route by.")
    private Map<String, String> properties = new LinkedHashMap<>();

    @Option(
            names = "--wait",
            description = "Wait, and exit with 0 once all is delivered, or 1 if any is suspended or terminated.")
    private boolean wait;

    @Override
    public Integer call() throws IOException {
        if (name != null && files.size() > 1) {
            throw new Failure(Main.WRONG_CALL, "--name names one file, and " + files.size() + " are given.");
        }
        Cloakroom cloakroom = node.connect();
        // All are looked at first, so that a slip in the last does not come after the others have gone.
        List<Parcel> parcels = new ArrayList<>();
        for (Path file : files) {
            parcels.add(parcel(file));
        }
        List<Message> sent = new ArrayList<>();
        for (int i = 0; i < parcels.size(); i++) {
            Message message =
                    send(cloakroom, parcels.get(i), String.valueOf(files.get(i).getFileName()));
            sent.add(message);
            if (!(wait && node.json())) {
                node.print(message, accepted -> Terminal.print(accepted.id().toString()));
            }
        }
        return wait ? awaitAll(cloakroom, sent) : Main.DONE;
    }

    private Parcel parcel(Path file) throws IOException {
        Parcel parcel = file.toString().equals(STANDARD_INPUT) ? Parcel.of(System.in) : Parcel.of(file);
        Optional.ofNullable(name).ifPresent(parcel::name);
        Optional.ofNullable(sender).ifPresent(parcel::sender);
        properties.forEach(parcel::property);
        return parcel;
    }

    private Message send(Cloakroom cloakroom, Parcel parcel, String label) throws IOException {
        try (ProgressBar bar = Terminal.progress(label, parcel.size()).orElse(null)) {
            return cloakroom.send(inbox, bar == null ? parcel : parcel.onProgress(bar::stepTo));
        } catch (ProblemException e) {
            throw new Failure(Main.FAILED, label + " was refused. " + e.getMessage());
        }
    }

    private int awaitAll(Cloakroom cloakroom, List<Message> sent) throws IOException {
        int status = Main.DONE;
        for (Message accepted : sent) {
            Message message = accepted;
            Set<String> told = new HashSet<>();
            while (message.state() == State.PENDING) {
                message = cloakroom.await(message.id(), Duration.ofSeconds(3));
                for (Delivery delivery : message.deliveries()) {
                    if (delivery.error() != null && told.add(delivery.outlet() + delivery.error())) {
                        Terminal.error(message.name() + " has not reached " + delivery.outlet() + ". "
                                + delivery.error().description());
                    }
                }
            }
            node.print(message, settled -> {});
            if (message.state() != State.DELIVERED && message.state() != State.HELD) {
                Terminal.error(message.name() + " is " + message.state() + ". See: cloakroom show " + message.id());
                status = Main.FAILED;
            }
        }
        return status;
    }
}
