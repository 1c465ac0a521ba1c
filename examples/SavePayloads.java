import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cloakroom.client.Arrival;
import dev.cloakroom.client.PlaceholderConsumer;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/**
 * Saves the payloads of the queue "orders", over JMS. With a node running on fan-out.yaml:
 *
 * <pre>java -cp cli/target/cloakroom.jar examples/SavePayloads.java FOLDER [PORT]</pre>
 */
class SavePayloads {
    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createDirectories(Path.of(arguments.length > 0 ? arguments[0] : "saved"));
        var broker = new ActiveMQConnectionFactory("tcp://127.0.0.1:" + (arguments.length > 1 ? arguments[1] : 61616));

        PlaceholderConsumer.start(broker, "orders", arrival -> save(arrival, folder));
    }

    /** Returning sends the ACK. After that, the saved file may be the only copy, so it is synced first. */
    private static void save(Arrival arrival, Path folder) throws IOException {
        // A repeated delivery has the same id, so it replaces its own file.
        Path file = folder.resolve(arrival.placeholder().deliveryid().toString());
        Path part = Path.of(file + ".part");
        try (FileChannel out = FileChannel.open(part, CREATE, TRUNCATE_EXISTING, WRITE)) {
            arrival.payload().transferTo(Channels.newOutputStream(out));
            out.force(true);
        }
        Files.move(part, file, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
        }
        System.out.println(arrival.placeholder().subject() + " is saved as " + file);
    }
}
