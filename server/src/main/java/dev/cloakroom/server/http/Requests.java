package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;

/** Reads common parts of requests, and writes JSON responses. */
final class Requests {
    private static final Pattern ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private static final int MAX_BODY_BYTES = 64 * 1024;
    private static final int MAX_PAGE_SIZE = 1_000;

    static final int MAX_BODIES = 64;
    private static final ConcurrencyLimit BODIES = new ConcurrencyLimit(MAX_BODIES, "request bodies");

    private Requests() {}

    static UUID id(Context context) {
        String text = context.pathParam("id");
        return uuid(text)
                .orElseThrow(() -> new ProblemException(
                        ErrorCode.NOT_FOUND, Json.write(text) + " is not an id. An id is a UUID."));
    }

    static Optional<UUID> uuid(String text) {
        return Optional.of(text).filter(ID.asMatchPredicate()).map(UUID::fromString);
    }

    /** Parses a time, or throws an {@link IllegalArgumentException} whose message completes a sentence. */
    static Instant time(String text) {
        String rule = "must be a time such as 2026-12-25T10:00:00Z, with an offset, and a year from 1970 to 9998";
        try {
            OffsetDateTime time = OffsetDateTime.parse(text);
            if (time.getYear() < 1970 || time.getYear() >= 9999) {
                throw new IllegalArgumentException(rule);
            }
            return time.toInstant();
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(rule, e);
        }
    }

    /** Returns the requested page size. */
    static int limit(Context context) {
        return parameter(context, "limit", Requests::pageSize).orElse(100);
    }

    static int pageSize(String text) {
        if (!text.matches("[1-9]\\d{0,3}") || Integer.parseInt(text) > MAX_PAGE_SIZE) {
            throw new IllegalArgumentException("must be a number from 1 to " + MAX_PAGE_SIZE);
        }
        return Integer.parseInt(text);
    }

    static EndPoint connection(Context context) {
        return ServletContextRequest.getServletContextRequest(context.req())
                .getServletChannel()
                .getEndPoint();
    }

    /** Rejects unknown query parameters, because a misspelt filter would otherwise match everything. */
    static void allowOnly(Context context, Collection<String> parameters) {
        for (String name : context.queryParamMap().keySet()) {
            if (!name.isEmpty() && !parameters.contains(name)) {
                throw badRequest(
                        "The parameter " + Json.write(name) + " is not one of: " + String.join(", ", parameters) + ".");
            }
        }
    }

    /**
     * Parses a query parameter. For an invalid value, the parser throws an {@link IllegalArgumentException} whose
     * message completes a sentence.
     */
    static <T> Optional<T> parameter(Context context, String name, Function<String, T> parser) {
        if (!context.queryParamMap().containsKey(name)) {
            return Optional.empty();
        }
        List<String> values = context.queryParams(name);
        if (values.size() != 1 || values.get(0).indexOf('\0') >= 0) {
            throw badRequest("The parameter " + name + " must be given once, as percent-encoded text.");
        }
        try {
            return Optional.of(parser.apply(values.get(0)));
        } catch (IllegalArgumentException e) {
            throw badRequest("The parameter " + name + " " + e.getMessage() + ".");
        }
    }

    /** Whether the parameter is present with no value, or with the value {@code true}. */
    static boolean flag(Context context, String name) {
        return parameter(context, name, text -> switch (text) {
                    case "", "true" -> true;
                    case "false" -> false;
                    default -> throw new IllegalArgumentException("must be true or false");
                })
                .orElse(false);
    }

    /** Reads a small body, which is not a payload. */
    static String text(Context context) {
        return text(context, BODIES);
    }

    /** Reads a small body under a separate limit, so that unauthenticated callers cannot use up the shared slots. */
    static String text(Context context, ConcurrencyLimit slots) {
        if (context.req().getContentLengthLong() <= 0 && context.header("Transfer-Encoding") == null) {
            return "";
        }
        try (ConcurrencyLimit.Slot unused = slots.acquire()) {
            byte[] bytes = bytes(context, MAX_BODY_BYTES + 1);
            if (bytes.length > MAX_BODY_BYTES) {
                throw new ProblemException(
                        ErrorCode.TOO_LARGE, "This request's body can have " + MAX_BODY_BYTES + " bytes at most.");
            }
            return new String(bytes, UTF_8);
        }
    }

    /** Reads the next bytes of the body, up to the given number. */
    static byte[] bytes(Context context, int maxBytes) {
        try {
            return context.req().getInputStream().readNBytes(maxBytes);
        } catch (IOException e) {
            throw badRequest("The request's body was cut short or stalled.");
        }
    }

    /** Reads the body as a JSON object. An empty body counts as an empty object. */
    static <T> T body(Context context, Class<T> type) {
        String text = text(context);
        try {
            return Json.read(text.isBlank() ? "{}" : text, type);
        } catch (IllegalArgumentException e) {

            throw badRequest("The body must be empty, or a JSON object whose values are strings.");
        }
    }

    static void respond(Context context, Object value) {
        context.contentType("application/json").result(json(value));
    }

    static byte[] json(Object value) {
        return (Json.write(value) + "\n").getBytes(UTF_8);
    }

    static ProblemException badRequest(String detail) {
        return new ProblemException(ErrorCode.BAD_REQUEST, detail);
    }
}
