package dev.cloakroom.connectors.camel.outlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.connectors.common.DeliveryHeaders;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.IdleTimeoutRunner;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.util.ObjectHelper;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Delivers to any Camel producer, at least once: either the payload as a stream, or a placeholder as text. */
final class CamelOutlet implements Outlet {
    private final CamelUri uri;
    private final boolean sendsPlaceholders;
    private final IdleTimeoutRunner timeoutRunner;
    private final CamelContext camel = CamelUri.newContext();
    private final ProducerTemplate producer;
    private final @Nullable CamelFileWriter<?> files;

    CamelOutlet(CamelUri uri, Duration idleTimeout, boolean sendsPlaceholders) {
        this.uri = uri;
        this.sendsPlaceholders = sendsPlaceholders;
        this.timeoutRunner = new IdleTimeoutRunner(uri.toString(), idleTimeout);
        camel.start();
        this.producer = camel.createProducerTemplate();
        this.files = CamelUri.isFileBased(uri.text())
                ? new CamelFileWriter<>(uri, (GenericFileEndpoint<?>) camel.getEndpoint(uri.text()), producer)
                : null;
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException {
        if (!sendsPlaceholders) {
            sendPayload(attempt, payload);
            return Written.NON_TRANSACTIONAL;
        }
        String json = payload.placeholder();
        Map<String, Object> headers = Map.of(
                Exchange.CONTENT_TYPE,
                "application/cloudevents+json",
                Exchange.FILE_NAME,
                attempt.id() + ".json",
                "Idempotency-Key",
                attempt.id().toString());
        deliver(() -> new ByteArrayInputStream(json.getBytes(UTF_8)), unread -> json, headers);
        return new Forwarded(null);
    }

    @Override
    public void close() {
        timeoutRunner.close();
        camel.stop();
    }

    private void sendPayload(Attempt attempt, Payload payload) throws DeliveryException {
        MessageMetadata message = attempt.message();
        Map<String, Object> headers = new HashMap<>(DeliveryHeaders.of(attempt));
        headers.put(Exchange.FILE_NAME, message.name());
        headers.put(Exchange.FILE_LENGTH, message.size());
        headers.put(Exchange.CONTENT_LENGTH, message.size());
        try {
            // A producer may keep what it has read of a stream that then fails, so the payload is checked first.
            payload.open().transferTo(OutputStream.nullOutputStream());
            long count = deliver(payload::open, body -> body, headers);
            if (count < message.size()) {
                throw DeliveryException.permanent(
                        "bad-data",
                        "The producer of " + uri + " returned after " + count + " of " + message.size()
                                + " bytes. Use one that reads its whole body before it returns,"
                                + " or set body: placeholder.");
            }
        } catch (IOException e) {
            throw DeliveryException.unreadable(e);
        }
    }

    /** Returns how many bytes of the content the producer has read. */
    private long deliver(Content content, Function<InputStream, Object> toBody, Map<String, Object> headers)
            throws DeliveryException {
        CountedStream counted = new CountedStream(content.open());
        if (files == null) {
            run(counted, body -> producer.sendBodyAndHeaders(uri.text(), toBody.apply(body), headers));
            return counted.getCount();
        }
        try (CamelFileWriter<?>.ReservedFile target = files.reserve(headers)) {
            run(counted, target::write);
            if (target.alreadyExisted()) {
                // An attempt that is repeated after a crash may find the file that it wrote before.
                run(content.open(), target::requireSameBytes);
            }
        }
        return counted.getCount();
    }

    private void run(InputStream content, Transfer transfer) throws DeliveryException {
        timeoutRunner.run(content, body -> {
            try {
                transfer.run(body);
            } catch (DeliveryException e) {
                throw e;
            } catch (Exception | LinkageError e) {
                boolean unreachable = Stream.of(
                                ConnectException.class, UnknownHostException.class, NoRouteToHostException.class)
                        .anyMatch(kind -> ObjectHelper.getException(kind, e) != null);
                throw DeliveryException.retryable(
                        unreachable ? "unreachable" : "io-error",
                        "The producer of " + uri + " failed: " + uri.describe(e)
                                + ". Check its destination and the outlet's uri.");
            }
        });
    }

    private interface Content {
        InputStream open() throws DeliveryException;
    }

    private interface Transfer {
        void run(InputStream content) throws Exception;
    }

    private static final class CountedStream extends ProxyInputStream {
        private final AtomicLong count = new AtomicLong();

        CountedStream(InputStream content) {
            super(content);
        }

        @Override
        protected void afterRead(int read) {
            count.addAndGet(Math.max(read, 0));
        }

        long getCount() {
            return count.get();
        }
    }
}
