package dev.cloakroom.connectors.http;

import dev.cloakroom.connectors.common.DeliveryHeaders;
import dev.cloakroom.connectors.http.HttpExchange.FinalResponse;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.EOFException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.InputStreamRequestContent;
import org.eclipse.jetty.client.ProxyAuthenticationProtocolHandler;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.WWWAuthenticationProtocolHandler;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpDateTime;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.ByteBufferPool;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** Delivers each payload as the body of one HTTP request, at least once. */
final class HttpOutlet implements Outlet {
    private static final int BUFFER_SIZE = 64 * 1024;
    private static final int MAX_RESPONSE_HEADER_BYTES = 64 * 1024;
    private static final int MAX_QUOTED_CHARACTERS = 600;

    private final HttpOutletDefinition settings;
    private final Clock clock;
    private final SecretMask secrets;
    private final HttpClient client = new HttpClient();

    HttpOutlet(HttpOutletDefinition settings, Clock clock) {
        this.settings = settings;
        this.clock = clock;
        this.secrets = new SecretMask(settings.headers(), settings.url());
        QueuedThreadPool threads = new QueuedThreadPool(128, 2);
        threads.setName("outlet " + settings.url());
        threads.setDaemon(true);
        client.setExecutor(threads);
        // A redirect would send the payload, and the headers' secrets, to wherever the receiver says.
        client.setFollowRedirects(false);
        client.setHttpCookieStore(new HttpCookieStore.Empty());
        client.setUserAgentField(new HttpField("User-Agent", "Cloakroom"));
        client.setConnectTimeout(settings.maxIdleTime().toMillis());
        client.setIdleTimeout(settings.maxIdleTime().toMillis());
        client.setMaxResponseHeadersSize(MAX_RESPONSE_HEADER_BYTES);
        LifeCycle.start(client);
        client.getContentDecoderFactories().clear();
        client.getProtocolHandlers().remove(WWWAuthenticationProtocolHandler.NAME);
        client.getProtocolHandlers().remove(ProxyAuthenticationProtocolHandler.NAME);
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException {
        HttpExchange exchange = new HttpExchange(attempt.message().size(), settings.maxIdleTime());
        try {
            FinalResponse response = exchange.send(request(attempt, exchange.track(payload.open())));
            if (!response.isSuccess()) {
                throw statusFailure(response);
            }
            return Written.NON_TRANSACTIONAL;
        } catch (ExecutionException e) {
            throw transportFailure(e.getCause(), exchange.wasConnected());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The node is stopping", e);
        }
    }

    @Override
    public void close() {
        LifeCycle.stop(client);
    }

    private Request request(Attempt attempt, InputStream payload) {
        MessageMetadata message = attempt.message();
        return client.newRequest(settings.url().urlFor(message))
                .method(settings.method())
                .headers(headers -> {
                    DeliveryHeaders.of(attempt).forEach(headers::put);
                    settings.headers().forEach(headers::put);
                })
                .body(
                        new InputStreamRequestContent(
                                message.contentType(),
                                payload,
                                new ByteBufferPool.Sized(client.getByteBufferPool(), false, BUFFER_SIZE)) {
                            @Override
                            public long getLength() {
                                return message.size();
                            }
                        });
    }

    private DeliveryException statusFailure(FinalResponse response) {
        int status = response.status();
        String summary = settings.url() + " answered " + status + ". ";
        String quote = quote(response.text());
        // 409 is the response to an Idempotency-Key whose first request is still being processed.
        if (status == 408 || status == 409 || status == 429 || status >= 500) {
            String cause = status == 409
                    ? "It may still be processing an earlier attempt."
                    : "It is failing or overloaded, and its own log should say why.";
            return DeliveryException.retryable("http-" + status, summary + cause + quote)
                    .withRetryAfter(retryAfter(response.headers()));
        }
        String advice = switch (status) {
            case 301, 302, 303, 307, 308 -> "Redirects are not followed. Set the outlet's url to the new address.";
            case 401, 403 -> "Check the credentials in the outlet's headers.";
            case 404, 405, 410 -> "Check the outlet's url and method.";
            case 413 -> "Ask the receiver to raise its size limit.";
            default -> quote.isEmpty() ? "Ask the receiver why it rejects this payload." : "It rejects this payload.";
        };
        return DeliveryException.permanent("http-" + status, summary + advice + quote);
    }

    private String quote(String body) {
        String line = secrets.apply(body)
                .replaceAll("[\\s\\p{Cc}\\p{Cf}\\p{Z}]+", " ")
                .strip();
        return line.isEmpty() ? "" : " Its answer: " + StringUtils.abbreviate(line, MAX_QUOTED_CHARACTERS);
    }

    /**
     * Reads {@code Retry-After}. If it is a date and the response has a {@code Date} header, the delay is measured on
     * the receiver's clock.
     */
    private Duration retryAfter(HttpFields headers) {
        String value = String.valueOf(headers.get(HttpHeader.RETRY_AFTER));
        if (value.matches("\\d+")) {
            return Duration.ofSeconds(NumberUtils.toInt(value, Integer.MAX_VALUE));
        }
        long sentAt = HttpDateTime.parseToEpoch(String.valueOf(headers.get(HttpHeader.DATE)));
        long now = sentAt < 0 ? clock.millis() : sentAt;
        return Duration.ofMillis(Math.max(0, HttpDateTime.parseToEpoch(value) - now));
    }

    private DeliveryException transportFailure(@Nullable Throwable failure, boolean connected) {
        if (connected && failure instanceof TimeoutException) {
            return DeliveryException.stalled(settings.url().toString(), settings.maxIdleTime());
        }
        // Jetty describes a closed connection by dumping its state, the request's path included.
        String cause = failure == null || failure instanceof EOFException
                ? "the connection was closed"
                : secrets.apply(Failures.describe(failure));
        return connected
                ? DeliveryException.retryable(
                        "io-error",
                        "The transfer to " + settings.url() + " was interrupted: " + cause
                                + ". The receiver's log should say why.")
                : DeliveryException.retryable(
                        "unreachable",
                        settings.url() + " cannot be reached: " + cause
                                + ". Check that it is running and that the outlet's url is correct.");
    }
}
