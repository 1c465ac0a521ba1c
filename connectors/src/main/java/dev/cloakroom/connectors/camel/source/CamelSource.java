package dev.cloakroom.connectors.camel.source;

import dev.cloakroom.routes.receive.FileRefusedException;
import dev.cloakroom.routes.receive.SourceReceiver;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.routes.Services;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Message;
import org.apache.camel.Processor;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The route of a Camel source. It receives each payload at least once, because the exchange succeeds only after the
 * commit.
 */
public final class CamelSource extends RouteBuilder {
    private static final Logger LOG = LoggerFactory.getLogger(CamelSource.class);

    private final Supplier<CamelSourceSettings> current;
    private final CamelSourceReceiver receiver;
    private final Services services;

    private CamelSource(Supplier<CamelSourceSettings> current, SourceReceiver receiver, Services services) {
        this.current = current;
        this.receiver = new CamelSourceReceiver(current, receiver);
        this.services = services;
    }

    /**
     * Starts the route in a new context. If the source is down, Camel keeps retrying. The inbox's settings may change
     * later, but the URI must not.
     */
    public static CamelContext start(Supplier<CamelSourceSettings> settings, SourceReceiver receiver, Services services)
            throws Exception {
        CamelContext camel = CamelUri.newContext();
        camel.getShutdownStrategy().setTimeout(10);
        camel.getRouteController().supervising().setBackOffDelay(5_000);
        camel.addRoutes(new CamelSource(settings, receiver, services));
        camel.start();
        return camel;
    }

    /** Returns the key of the warning that an inbox's Camel source raises. */
    public static String warningKey(String inbox) {
        return "from " + inbox;
    }

    @Override
    public void configure() throws Exception {
        CamelSourceSettings settings = current.get();
        Endpoint source = getContext().getEndpoint(settings.uri().text());
        Processor processor = source instanceof GenericFileEndpoint<?> files
                ? FileFetcher.install(files, current, receiver, services)
                : this::receive;
        errorHandler(noErrorHandler());

        from(source).routeId("from-" + settings.inbox().name()).process(processor);
    }

    private void receive(Exchange exchange) throws IOException, InvalidPayloadException, FileRefusedException {
        Message message = exchange.getMessage();
        String name = message.getHeader(Exchange.FILE_NAME, String.class);
        try (InputStream body = message.getMandatoryBody(InputStream.class)) {
            receiver.receive(
                    message.getMessageId(),
                    name,
                    message.getHeader(Exchange.FILE_LENGTH, Long.class),
                    message.getHeader(Exchange.CONTENT_TYPE, String.class),
                    body);
        } catch (ProblemException | FileRefusedException e) {
            LOG.warn(
                    "Inbox {} leaves {} at its source. {}",
                    current.get().inbox().name(),
                    Json.write(String.valueOf(name)),
                    e.getMessage());
            throw e;
        }
    }
}
