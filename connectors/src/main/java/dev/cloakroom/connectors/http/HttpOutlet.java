package dev.cloakroom.connectors.http;

import dev.cloakroom.connectors.common.DeliveryHeaders;
import dev.cloakroom.connectors.common.FieldTemplate;
import dev.cloakroom.connectors.http.HttpExchange.FinalResponse;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.InputStream;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.InputStreamRequestContent;
import org.eclipse.jetty.client.ProxyAuthenticationProtocolHandler;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.WWWAuthenticationProtocolHandler;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.ByteBufferPool;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** Delivers each payload as the body of one HTTP request, at least once. */
final class HttpOutlet implements Outlet {
    private static final Pattern UNSAFE_IN_HEADER = Pattern.compile("([^ -~]|[\"%,;\\\\])++");
    private static final int BUFFER_SIZE = 64 * 1024;
    private static final int MAX_HEADER_BYTES = 64 * 1024;

    private final HttpOutletDefinition settings;
    private final Clock clock;
    private final SecretMask secrets;
    private final @Nullable AccessTokens tokens;
    private final HttpClient client = new HttpClient();

    HttpOutlet(HttpOutletDefinition settings, Clock clock) {
        this.settings = settings;
        this.clock = clock;
        this.secrets = SecretMask.of(settings);
        this.tokens = settings.oauth2() == null
                ? null
                : new AccessTokens(settings.oauth2(), client, settings.maxIdleTime(), clock, secrets);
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
        client.setMaxResponseHeadersSize(MAX_HEADER_BYTES);
        client.setMaxRequestHeadersSize(MAX_HEADER_BYTES);
        settings.connection().applyTo(client);
        LifeCycle.start(client);
        client.getContentDecoderFactories().clear();
        client.getProtocolHandlers().remove(WWWAuthenticationProtocolHandler.NAME);
        client.getProtocolHandlers().remove(ProxyAuthenticationProtocolHandler.NAME);
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException {
        FinalResponse response = call(
                attempt.message().size(),
                exchange -> request(attempt, exchange.track(payload.open())),
                FinalResponse::isSuccess);
        return Written.NON_TRANSACTIONAL.withAnswer(response.text());
    }

    /** Sends a HEAD request, to which a receiver that takes only uploads answers 404 or 405. */
    @Override
    public String test() throws DeliveryException {
        FinalResponse response = call(
                0,
                exchange -> newRequest(FieldTemplate.TEST_MESSAGE).method("HEAD"),
                answer -> answer.isSuccess()
                        || List.of(400, 404, 405, 411, 415, 501).contains(answer.status()));
        return (tokens == null ? "" : "The node has got an access token. ") + settings.url() + " answered "
                + response.status()
                + " to a HEAD request, and has not refused the login. Only a delivery can check write access.";
    }

    /** Creates the request of one exchange. */
    private interface RequestFactory {
        Request create(HttpExchange exchange) throws DeliveryException;
    }

    /** Sends a request. After a 401, it renews the access token and sends the request once more. The response has its secrets masked. */
    private FinalResponse call(long size, RequestFactory factory, Predicate<FinalResponse> isAccepted)
            throws DeliveryException {
        try {
            for (boolean isFirst = true; ; isFirst = false) {
                HttpExchange exchange = new HttpExchange(size, settings.maxIdleTime());
                Request request = factory.create(exchange);
                String token = tokens == null ? null : tokens.get();
                SecretMask mask = token == null ? secrets : secrets.with(token);
                HttpFailures failures = new HttpFailures(settings, mask, clock);
                if (token != null) {
                    request.headers(headers -> headers.put(HttpHeader.AUTHORIZATION, "Bearer " + token));
                }
                FinalResponse response;
                try {
                    response = exchange.send(request);
                } catch (ExecutionException e) {
                    // A server that rejects the token may close the connection before its answer has been read.
                    discardIf(exchange.wasConnected(), token);
                    throw failures.ofTransport(e.getCause(), exchange.wasConnected());
                }
                if (isAccepted.test(response)) {
                    return new FinalResponse(response.status(), response.headers(), mask.apply(response.text()));
                }
                if (!discardIf(response.status() == 401, token) || !isFirst) {
                    throw failures.ofStatus(response).withAnswer(mask.apply(response.text()));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The node is stopping", e);
        }
    }

    /** Returns whether a token was discarded. */
    private boolean discardIf(boolean isSuspect, @Nullable String token) {
        if (!isSuspect || tokens == null || token == null) {
            return false;
        }
        tokens.discard(token);
        return true;
    }

    @Override
    public void close() {
        LifeCycle.stop(client);
    }

    private Request newRequest(MessageMetadata message) throws DeliveryException {
        Map<String, String> configured = new LinkedHashMap<>();
        for (Map.Entry<String, FieldTemplate> header : settings.headers().entrySet()) {
            configured.put(header.getKey(), header.getValue().fill(message, HttpOutlet::escapeForHeader));
        }
        return client.newRequest(settings.url().urlFor(message)).headers(headers -> configured.forEach(headers::put));
    }

    /** Encodes what could end a header or a quoted string, or start another parameter. */
    private static String escapeForHeader(String value) {
        return UNSAFE_IN_HEADER.matcher(value).replaceAll(text -> PercentEncoding.encode(text.group()));
    }

    private Request request(Attempt attempt, InputStream payload) throws DeliveryException {
        MessageMetadata message = attempt.message();
        return newRequest(message)
                .method(settings.method())
                .headers(headers -> DeliveryHeaders.of(attempt).forEach((name, value) -> {
                    if (!headers.contains(name)) {
                        headers.put(name, value);
                    }
                }))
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
}
