package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.Inbox;
import dev.cloakroom.routes.ReceiveRoute;
import dev.cloakroom.routes.Upload;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.apache.commons.io.input.ProxyInputStream;

/** Takes uploads. All that can be refused from the headers is refused before the body is asked for. */
public final class UploadApi implements Api {
    private static final String INBOXES = "/v1/inboxes/";

    private final Map<String, Inbox> inboxes;
    private final ReceiveRoute route;
    private final Slots uploads;

    public UploadApi(Map<String, Inbox> inboxes, ReceiveRoute route, int maxUploads) {
        this.inboxes = inboxes;
        this.route = route;
        this.uploads = new Slots(maxUploads, "uploads");
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.put(INBOXES + "*", this::upload);
        routes.post(INBOXES + "*", this::upload);
        routes.options(INBOXES + "*", this::describe);
    }

    private void upload(Context context) {
        Inbox inbox = inbox(context);
        UploadHeaders headers = new UploadHeaders(context.req());
        String nameInUrl = nameInUrl(context);
        headers.requirePlainBody(nameInUrl.isEmpty());
        String name = nameInUrl.isEmpty() ? headers.fileName() : UploadHeaders.name(nameInUrl.getBytes(UTF_8));
        String sender = headers.sender();
        String contentType = headers.contentType();
        Map<String, String> properties = headers.properties();
        inbox.requireFits(context.req().getContentLengthLong());
        try (Slots.Slot unused = uploads.take()) {
            Message message = route.receive(new Upload(inbox, name, sender, contentType, properties, body(context)));
            Requests.answer(
                    context.status(HttpStatus.CREATED).header("Location", "/v1/messages/" + message.id()), message);
        }
    }

    /** Lets a client learn that it would be refused before it sends gigabytes. */
    private void describe(Context context) {
        context.status(HttpStatus.NO_CONTENT)
                .header("Allow", "PUT, POST, OPTIONS")
                .header(Headers.MAX_SIZE, Long.toString(inbox(context).maxSize()));
    }

    private Inbox inbox(Context context) {
        String name = segments(context)[0];
        Inbox inbox = inboxes.get(name);
        if (inbox == null) {
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "There is no inbox named " + Json.write(name) + ". The inboxes are: "
                            + String.join(", ", inboxes.keySet()) + ".");
        }
        return inbox;
    }

    private static String nameInUrl(Context context) {
        String[] segments = segments(context);
        return segments.length < 2 ? "" : segments[1];
    }

    /** The inbox and all that follows it, as they were sent. */
    private static String[] segments(Context context) {
        String path = context.req().getRequestURI();
        return path.substring(Math.min(INBOXES.length(), path.length())).split("/", 2);
    }

    /** A failure to read is the sender's, and must not pass for one of the store. */
    private static InputStream body(Context context) {
        return new ProxyInputStream(context.bodyInputStream()) {
            @Override
            protected void handleIOException(IOException e) {
                throw Requests.bad(
                        "The upload was cut short or stalled, and nothing of it was kept: " + Faults.describe(e) + ".");
            }
        };
    }
}
