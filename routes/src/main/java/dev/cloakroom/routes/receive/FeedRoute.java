package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.CamelUri;
import dev.cloakroom.sql.Envelope;
import dev.cloakroom.sql.Terms;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.commons.io.input.ProxyInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes what a Camel consumer brings, at least once: its exchange succeeds only after the commit. */
public final class FeedRoute extends RouteBuilder {
    private static final Logger LOG = LoggerFactory.getLogger(FeedRoute.class);

    private final Supplier<Feed> current;
    private final Receiver receiver;

    private FeedRoute(Supplier<Feed> current, Receiver receiver) {
        this.current = current;
        this.receiver = receiver;
    }

    /** Starts it. A source that is down keeps neither the node nor any other feed from starting. Its inbox may change, but not its URI. */
    public static CamelContext start(Supplier<Feed> feed, Receiver receiver) throws Exception {
        CamelContext camel = CamelUri.newContext();
        camel.getShutdownStrategy().setTimeout(10);
        camel.getRouteController().supervising().setBackOffDelay(5_000);
        camel.addRoutes(new FeedRoute(feed, receiver));
        camel.start();
        return camel;
    }

    @Override
    public void configure() throws Exception {
        Feed feed = current.get();
        Endpoint source = getContext().getEndpoint(feed.uri().text());
        // A file that Camel has moved first is out of any sender's reach.
        if (source instanceof GenericFileEndpoint<?> files && files.getPreMove() == null) {
            IfUnchanged.guard(files);
        }
        errorHandler(noErrorHandler());

        from(source).routeId("from-" + feed.inbox().name()).process(this::receive);
    }

    private void receive(Exchange exchange) throws IOException, InvalidPayloadException {
        Feed feed = current.get();
        org.apache.camel.Message message = exchange.getMessage();
        String name = message.getHeader(Exchange.FILE_NAME, String.class);
        Long length = message.getHeader(Exchange.FILE_LENGTH, Long.class);
        String type = message.getHeader(Exchange.CONTENT_TYPE, String.class);
        try (InputStream body = message.getMandatoryBody(InputStream.class)) {
            Envelope envelope = feed.inbox()
                    .envelope(
                            name == null ? null : Names.accept(name),
                            null,
                            type != null && type.matches("[!-~][ -~]*") ? type : null,
                            Map.of());
            receiver.receive(
                    feed.inbox(),
                    Terms.plain(null, length),
                    Consignment.of(new Upload(envelope, length == null ? body : ofLength(body, length))));
        } catch (ProblemException e) {
            LOG.warn(
                    "Inbox {} leaves {} at its source. {}",
                    feed.inbox().name(),
                    Json.write(String.valueOf(name)),
                    e.getMessage());
            throw e;
        }
    }

    /** To some libraries a broken connection is the end of a file, which its source would then delete. */
    private static InputStream ofLength(InputStream body, long length) {
        return new ProxyInputStream(body) {
            private long size;

            @Override
            protected void afterRead(int count) throws IOException {
                size += Math.max(count, 0);
                if (count < 0 && size != length) {
                    throw new IOException("It was listed with " + length + " bytes, and " + size + " came");
                }
            }
        };
    }
}
