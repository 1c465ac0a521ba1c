import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Message;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;

/** Takes a node's URL and a file, and prints what has become of the file within a minute. */
public final class Upload {
    private Upload() {}

    public static void main(String[] arguments) throws IOException {
        Cloakroom cloakroom = Cloakroom.at(URI.create(arguments[0]));
        Message message = cloakroom.send("default", Parcel.of(Path.of(arguments[1])));
        System.out.println(cloakroom.await(message.id(), Duration.ofMinutes(1)).state());
    }
}
