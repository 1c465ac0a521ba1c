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

/** Reads the parts that many requests have, and writes JSON answers. */
final class Requests {
    private static final Pattern ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private static final int LONGEST_BODY = 64 * 1024;
    private static final int LARGEST_PAGE = 1_000;

    static final int MOST_BODIES = 64;
    private static final Slots BODIES = new Slots(MOST_BODIES, "request bodies");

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

    /** Refuses with an {@link IllegalArgumentException} that ends a sentence. */
    static Instant time(String text) {
        String rule = "must be such as 2026-12-25T10:00:00Z, with its offset, from 1970 to 9998";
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

    /** The size of a page. */
    static int limit(Context context) {
        return parameter(context, "limit", Requests::pageSize).orElse(100);
    }

    static int pageSize(String text) {
        if (!text.matches("[1-9]\\d{0,3}") || Integer.parseInt(text) > LARGEST_PAGE) {
            throw new IllegalArgumentException("must be a number from 1 to " + LARGEST_PAGE);
        }
        return Integer.parseInt(text);
    }

    static EndPoint connection(Context context) {
        return ServletContextRequest.getServletContextRequest(context.req())
                .getServletChannel()
                .getEndPoint();
    }

    /** Refuses a parameter that is not known, since a misspelt filter would otherwise match everything. */
    static void allowOnly(Context context, Collection<String> parameters) {
        for (String name : context.queryParamMap().keySet()) {
            if (!name.isEmpty() && !parameters.contains(name)) {
                throw bad(
                        "The parameter " + Json.write(name) + " is not one of: " + String.join(", ", parameters) + ".");
            }
        }
    }

    /** A query parameter. The parser refuses with an {@link IllegalArgumentException} that ends a sentence. */
    static <T> Optional<T> parameter(Context context, String name, Function<String, T> parser) {
        if (!context.queryParamMap().containsKey(name)) {
            return Optional.empty();
        }
        List<String> values = context.queryParams(name);
        if (values.size() != 1 || values.get(0).indexOf('\0') >= 0) {
            throw bad("The parameter " + name + " must be given once, as percent-encoded text.");
        }
        try {
            return Optional.of(parser.apply(values.get(0)));
        } catch (IllegalArgumentException e) {
            throw bad("The parameter " + name + " " + e.getMessage() + ".");
        }
    }

    /** A parameter that is on if it stands alone or is {@code true}. */
    static boolean flag(Context context, String name) {
        return parameter(context, name, text -> switch (text) {
                    case "", "true" -> true;
                    case "false" -> false;
                    default -> throw new IllegalArgumentException("must be true or false");
                })
                .orElse(false);
    }

    /** A body that is no payload, and so is small. */
    static String text(Context context) {
        return text(context, BODIES);
    }

    /** As that, for one that anybody can send, and which must not use up the slots of the others. */
    static String text(Context context, Slots slots) {
        if (context.req().getContentLengthLong() <= 0 && context.header("Transfer-Encoding") == null) {
            return "";
        }
        try (Slots.Slot unused = slots.take()) {
            byte[] bytes = bytes(context, LONGEST_BODY + 1);
            if (bytes.length > LONGEST_BODY) {
                throw new ProblemException(
                        ErrorCode.TOO_LARGE, "This request's body can have " + LONGEST_BODY + " bytes at most.");
            }
            return new String(bytes, UTF_8);
        }
    }

    /** The next bytes of the body. */
    static byte[] bytes(Context context, int most) {
        try {
            return context.req().getInputStream().readNBytes(most);
        } catch (IOException e) {
            throw bad("The request's body was cut short or stalled.");
        }
    }

    /** A JSON object, which may be left out. */
    static <T> T body(Context context, Class<T> type) {
        String text = text(context);
        try {
            return Json.read(text.isBlank() ? "{}" : text, type);
        } catch (IllegalArgumentException e) {

            throw bad("The body must be empty, or a JSON object whose values are strings.");
        }
    }

    static void answer(Context context, Object value) {
        context.contentType("application/json").result(json(value));
    }

    static byte[] json(Object value) {
        return (Json.write(value) + "\n").getBytes(UTF_8);
    }

    static ProblemException bad(String detail) {
        return new ProblemException(ErrorCode.BAD_REQUEST, detail);
    }
}
