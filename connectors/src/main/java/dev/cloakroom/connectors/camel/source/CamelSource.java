package dev.cloakroom.connectors.camel.source;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.source.FetchedPayload;
import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.PayloadRejectedException;
import dev.cloakroom.spi.source.SourceContext;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Message;
import org.apache.camel.Processor;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.file.GenericFileEndpoint;

/**
 * The route of a Camel source. It receives each payload at least once, because the exchange succeeds only after the
 * commit.
 */
final class CamelSource extends RouteBuilder {
    /** Stopping waits for the payload that is being read, so that the next consumer does not read it too. */
    private static final Duration STOP_TIMEOUT = Duration.ofDays(1);

    private static final Duration RESTART_DELAY = Duration.ofSeconds(5);

    private final CamelSourceDefinition settings;
    private final Ingest ingest;
    private final SourceContext sourceContext;
    private final FetchProblemReporter reporter;
    private final LongSupplier ticker;

    private CamelSource(
            CamelSourceDefinition settings,
            Ingest ingest,
            SourceContext sourceContext,
            FetchProblemReporter reporter,
            LongSupplier ticker) {
        this.settings = settings;
        this.ingest = ingest;
        this.sourceContext = sourceContext;
        this.reporter = reporter;
        this.ticker = ticker;
    }

    /** Starts the route in a new Camel context. If the source is down, Camel keeps retrying. */
    static Closeable start(CamelSourceDefinition settings, Ingest ingest, SourceContext context, LongSupplier ticker)
            throws IOException {
        FetchProblemReporter reporter = new FetchProblemReporter(context.name(), settings.uri(), context.warnings());
        CamelContext camel = CamelUri.newContext();
        try {
            camel.getShutdownStrategy().setTimeout(STOP_TIMEOUT.toSeconds());
            camel.getRouteController().supervising().setBackOffDelay(RESTART_DELAY.toMillis());
            camel.addRoutes(new CamelSource(settings, ingest, context, reporter, ticker));
            camel.start();
        } catch (Exception e) {
            camel.stop();
            // The cause is left out, because it can quote the URI, including its secrets.
            throw new IOException(reporter.describe(e));
        }
        return () -> {
            camel.stop();
            reporter.clearStatus();
        };
    }

    /** Describes the payload of a Camel message. */
    static FetchedPayload payloadOf(String identity, Message message) {
        return new FetchedPayload(
                identity,
                null,
                message.getHeader(Exchange.FILE_NAME, String.class),
                message.getHeader(Exchange.FILE_LENGTH, Long.class),
                message.getHeader(Exchange.CONTENT_TYPE, String.class));
    }

    @Override
    public void configure() throws Exception {
        Endpoint source = getContext().getEndpoint(settings.uri().text());
        Processor processor = source instanceof GenericFileEndpoint<?> files
                ? FileFetcher.install(files, settings, ingest, sourceContext, reporter, ticker)
                : this::receive;
        errorHandler(noErrorHandler());

        from(source).routeId("from-" + sourceContext.name()).process(processor);
    }

    private void receive(Exchange exchange) throws IOException, InvalidPayloadException, PayloadRejectedException {
        Message message = exchange.getMessage();
        FetchedPayload payload = payloadOf(message.getMessageId(), message);
        try (InputStream body = message.getMandatoryBody(InputStream.class)) {
            ingest.receive(payload, body);
        } catch (ProblemException | PayloadRejectedException e) {
            reporter.log("leaves " + Json.write(String.valueOf(payload.name())) + " at its source. " + e.getMessage());
            throw e;
        }
    }
}
