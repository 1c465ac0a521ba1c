package dev.cloakroom.camel;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Nack;
import dev.cloakroom.client.PolledDelivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Placeholder;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.Processor;
import org.apache.camel.ShutdownRunningTask;
import org.apache.camel.Suspendable;
import org.apache.camel.spi.ShutdownAware;
import org.apache.camel.support.DefaultConsumer;
import org.jspecify.annotations.Nullable;

/** Polls a queue outlet over HTTP. It sends an ACK when an exchange completes, and a NACK when it fails. */
final class OutletConsumer extends DefaultConsumer implements Suspendable, ShutdownAware {
    /** Short, because a route waits for the running poll when it stops. Abandoning the poll could delay a delivery. */
    private static final Duration POLL_TIME = Duration.ofSeconds(2);

    private static final long RETRY_DELAY_MILLIS = 1_000;

    private final Cloakroom client;
    private final String outlet;
    private final int threads;
    private final AtomicInteger busyThreads = new AtomicInteger();
    private @Nullable ExecutorService executor;

    OutletConsumer(CloakroomEndpoint endpoint, Processor processor, Cloakroom client, String outlet, int threads) {
        super(endpoint, processor);
        this.client = client;
        this.outlet = outlet;
        this.threads = threads;
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        ExecutorService started = getEndpoint()
                .getCamelContext()
                .getExecutorServiceManager()
                .newFixedThreadPool(this, "cloakroom outlet " + outlet, threads);
        executor = started;
        for (int i = 0; i < threads; i++) {
            started.execute(() -> run(started));
        }
    }

    @Override
    protected void doStop() throws Exception {
        if (executor != null) {
            getEndpoint().getCamelContext().getExecutorServiceManager().shutdownNow(executor);
        }
        super.doStop();
    }

    @Override
    public boolean deferShutdown(ShutdownRunningTask task) {
        return false;
    }

    @Override
    public int getPendingExchangesSize() {
        return busyThreads.get();
    }

    @Override
    public void prepareShutdown(boolean suspendOnly, boolean forced) {}

    private void run(ExecutorService own) {
        boolean isFailing = false;
        try {
            while (!own.isShutdown()) {
                try {
                    if (pollOnce()) {
                        isFailing = false;
                        continue;
                    }
                } catch (IOException | RuntimeException e) {
                    if (!isFailing && !own.isShutdown()) {
                        getExceptionHandler()
                                .handleException("Consuming outlet " + outlet + " failed, and will be retried", e);
                    }
                    isFailing = true;
                }
                Thread.sleep(isFailing ? RETRY_DELAY_MILLIS : 50);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns false if the consumer is not yet started, or is suspended. */
    private boolean pollOnce() throws IOException {
        busyThreads.incrementAndGet();
        try {
            if (!isStarted()) {
                return false;
            }
            Optional<PolledDelivery> next = client.next(outlet, POLL_TIME);
            if (next.isPresent()) {
                try (PolledDelivery delivery = next.get()) {
                    process(delivery);
                }
            }
            return true;
        } finally {
            busyThreads.decrementAndGet();
        }
    }

    private void process(PolledDelivery delivery) throws IOException {
        Exchange exchange = createExchange(false);
        try {
            fill(exchange.getMessage(), delivery);
            try {
                getProcessor().process(exchange);
            } catch (Exception e) {
                exchange.setException(e);
            }
            if (exchange.isFailed() || exchange.isRollbackOnly() || exchange.isRollbackOnlyLast()) {
                delivery.nack(nackFor(exchange));
            } else {
                delivery.ack();
            }
        } finally {
            releaseExchange(exchange, false);
        }
    }

    private static void fill(Message message, PolledDelivery delivery) {
        Placeholder placeholder = delivery.placeholder();
        message.setBody(new PayloadBody(delivery));
        message.setHeader(Exchange.FILE_NAME, placeholder.subject());
        message.setHeader(Exchange.FILE_LENGTH, placeholder.size());
        message.setHeader(Exchange.CONTENT_TYPE, placeholder.datacontenttype());
        message.setHeader(CloakroomHeaders.MESSAGE_ID, placeholder.messageid().toString());
        message.setHeader(CloakroomHeaders.DELIVERY_ID, placeholder.deliveryid().toString());
        message.setHeader(CloakroomHeaders.ATTEMPT, placeholder.attempt());
        Optional.ofNullable(placeholder.sender())
                .ifPresent(sender -> message.setHeader(CloakroomHeaders.SENDER, sender));
        Optional.ofNullable(placeholder.traceparent())
                .ifPresent(parent -> message.setHeader(Headers.TRACEPARENT, parent));
        Optional.ofNullable(placeholder.tracestate()).ifPresent(state -> message.setHeader(Headers.TRACESTATE, state));
        delivery.properties().forEach((key, value) -> message.setHeader(CloakroomHeaders.PROPERTY_PREFIX + key, value));
    }

    /** Only the exception's type is sent. Its message may quote a URI with a password, and the route's log has it. */
    private static Nack nackFor(Exchange exchange) {
        Nack thrown = exchange.getException(Nack.class);
        if (thrown != null) {
            return thrown;
        }
        Exception failure = exchange.getException();
        return new Nack(
                "consumer-error",
                DeliveryError.Category.TRANSIENT,
                "Route " + exchange.getFromRouteId()
                        + (failure == null
                                ? " marked the exchange for rollback."
                                : " failed with " + failure.getClass().getName() + ". Its log has the details."));
    }
}
