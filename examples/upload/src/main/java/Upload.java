import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Message;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;

/** Uploads a file, waits up to a minute for its delivery, and prints its state. The arguments are URL and FILE. */
public final class Upload {
    private Upload() {}

    public static void main(String[] arguments) throws IOException {
        Cloakroom cloakroom = Cloakroom.at(URI.create(arguments[0]));
        Message message = cloakroom.send("default", Parcel.of(Path.of(arguments[1])));
        System.out.println(cloakroom.await(message.id(), Duration.ofMinutes(1)).state());
    }
}
