package dev.cloakroom.connectors.http;

import dev.cloakroom.connectors.http.HttpExchange.FinalResponse;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.io.EOFException;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.eclipse.jetty.client.HttpResponseException;
import org.eclipse.jetty.http.HttpDateTime;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.jspecify.annotations.Nullable;

/** Turns a failed request into the error of an attempt, without its secrets. */
record HttpFailures(HttpOutletDefinition settings, SecretMask secrets, Clock clock) {
    private static final int MAX_QUOTED_CHARACTERS = 600;

    /** Jetty describes a closed connection by dumping its state, the request's path included. */
    static String describe(@Nullable Throwable failure) {
        if (failure instanceof HttpResponseException refusal) {
            return "the proxy answered " + refusal.getResponse().getStatus();
        }
        return failure == null || failure instanceof EOFException
                ? "the connection was closed"
                : Failures.describe(failure);
    }

    private static boolean isTls(@Nullable Throwable failure) {
        return failure != null && Failures.causeChain(failure).stream().anyMatch(SSLException.class::isInstance);
    }

    DeliveryException ofStatus(FinalResponse response) {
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
            case 401, 403 ->
                settings.oauth2() == null
                        ? "Check the credentials in the outlet's headers."
                        : "Check the scope and the client in the outlet's oauth2.";
            case 407 -> "Check the login in the outlet's proxy.";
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

    DeliveryException ofTransport(@Nullable Throwable failure, boolean connected) {
        if (connected && failure instanceof TimeoutException) {
            return DeliveryException.stalled(settings.url().toString(), settings.maxIdleTime());
        }
        String cause = secrets.apply(describe(failure));
        return connected
                ? DeliveryException.retryable(
                        "io-error",
                        "The transfer to " + settings.url() + " was interrupted: " + cause
                                + ". The receiver's log should say why.")
                : DeliveryException.retryable(
                        "unreachable",
                        settings.url() + " cannot be reached" + settings.connection() + ": " + cause
                                + (isTls(failure)
                                        ? ". Check the outlet's tls settings, and the server's certificate."
                                        : ". Check that it is running and that the outlet's url is correct."));
    }
}
