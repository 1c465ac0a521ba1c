package dev.cloakroom.server.http;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.config.UnitParser;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.MessageQuery;
import dev.cloakroom.sql.delivery.MessageQuery.Criterion;
import dev.cloakroom.sql.upload.UploadState;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Lists and shows messages. */
public final class MessageApi implements Api {
    static final int MAX_WAITING = 128;

    private static final Duration MAX_WAIT = Duration.ofMinutes(5);

    private static final String PROPERTY_PREFIX = "prop_";
    private static final int MAX_PROPERTIES = 8;

    private static final List<String> LIST_PARAMETERS = Stream.concat(
                    Stream.of(Criterion.values()).map(Criterion::toString),
                    Stream.of(PROPERTY_PREFIX + "KEY", "limit", "after"))
            .toList();

    private final Catalog catalog;
    private final ConcurrencyLimit waiting = new ConcurrencyLimit(MAX_WAITING, "waiting requests");

    public MessageApi(Catalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/messages", this::list, RequiredPermission.SEND_OR_READ);
        routes.get("/v1/messages/{id}", this::show, RequiredPermission.SEND_OR_READ);
    }

    /** Returns the message. Otherwise throws "unavailable" if it is still being committed, or else "not found". */
    static Message find(Catalog catalog, UUID id) {
        return catalog.messages().find(id).orElseGet(() -> {
            if (catalog.drafts().isBeingCommitted(id)) {
                throw new ProblemException(
                        ErrorCode.UNAVAILABLE,
                        "The commit of message " + id + " is being completed. Try again shortly.");
            }
            return catalog.messages().find(id).orElseThrow(() -> notFound(id));
        });
    }

    /** Also used for another sender's message, so that the caller cannot tell that it exists. */
    static ProblemException notFound(UUID id) {
        return new ProblemException(ErrorCode.NOT_FOUND, "There is no message " + id + ".");
    }

    private void list(Context context) {
        Map<String, String> properties = properties(context);
        Requests.allowOnly(
                context,
                Stream.concat(
                                LIST_PARAMETERS.stream(),
                                context.queryParamMap().keySet().stream()
                                        .filter(name -> name.startsWith(PROPERTY_PREFIX)))
                        .toList());
        Map<Criterion, String> criteria = new EnumMap<>(Criterion.class);
        for (Criterion criterion : Criterion.values()) {
            Requests.parameter(context, criterion.toString(), text -> parseCriterion(criterion, text))
                    .ifPresent(value -> criteria.put(criterion, value));
        }
        Caller caller = AuthFilter.caller(context);
        if (!caller.may(Caller.READ)
                && !caller.owns(criteria.computeIfAbsent(Criterion.SENDER, own -> requireNonNull(caller.token())))) {
            throw caller.forbidden(Caller.READ);
        }
        MessageQuery search = new MessageQuery(
                criteria,
                properties,
                caller.may(Caller.READ) ? null : caller.since(),
                Requests.parameter(context, "after", MessageApi::cursor).orElse(null),
                Requests.limit(context));
        MessagePage page = catalog.messages().search(search);
        Requests.respond(
                context,
                new MessagePage(
                        page.items().stream()
                                .map(message -> asSeenBy(caller, message))
                                .toList(),
                        page.next()));
    }

    /** Keys are normalized as they are in an upload, so {@code prop_Order-No} finds {@code order_no}. */
    private static Map<String, String> properties(Context context) {
        Map<String, String> properties = new TreeMap<>();
        for (String name : context.queryParamMap().keySet()) {
            if (name.startsWith(PROPERTY_PREFIX)) {
                HeaderParser.addProperty(
                        properties,
                        name.substring(PROPERTY_PREFIX.length()),
                        Requests.parameter(context, name, Function.identity()).orElseThrow());
            }
        }
        if (properties.size() > MAX_PROPERTIES) {
            throw Requests.badRequest("A search can have " + MAX_PROPERTIES + " properties at most.");
        }
        return properties;
    }

    private void show(Context context) throws InterruptedException {
        Requests.allowOnly(context, List.of("wait"));
        Duration wait =
                Requests.parameter(context, "wait", UnitParser::parseDuration).orElse(Duration.ZERO);
        UUID id = Requests.id(context);
        // A tus client uses the end of its upload URL as the message id, even if that upload only repeated an earlier
        // one.
        Message message = catalog.messages()
                .find(id)
                .orElseGet(() -> find(
                        catalog, catalog.uploads().find(id).map(UploadState::id).orElse(id)));
        RequestAccess access = AuthFilter.access(context);
        access.require(caller -> requireVisible(message, caller));
        Requests.respond(
                context,
                asSeenBy(
                        access.caller(),
                        message.state() == State.PENDING && !wait.isZero()
                                ? awaitSettled(message, wait, access)
                                : message));
    }

    /** A sender does not see what a destination has answered, or which other sender's message it waits for. */
    static Message asSeenBy(Caller caller, Message message) {
        return caller.may(Caller.READ)
                ? message
                : MessageMetadata.of(message)
                        .toMessage(
                                message.state(),
                                message.staged(),
                                message.error(),
                                message.deliveries().stream()
                                        .map(delivery -> new Delivery(
                                                delivery.id(),
                                                delivery.outlet(),
                                                delivery.state(),
                                                delivery.attempts(),
                                                delivery.retries(),
                                                delivery.nextAttemptAt(),
                                                delivery.error(),
                                                delivery.waitingFor(),
                                                delivery.waitingUntil(),
                                                null,
                                                delivery.redirectedTo(),
                                                null))
                                        .toList());
    }

    static void requireVisible(Message message, Caller caller) {
        if (!caller.may(Caller.READ) && !caller.ownsMessage(message)) {
            throw notFound(message.id());
        }
    }

    /** Waits until the message is no longer pending. It polls the catalog, because any node may deliver the message. */
    private Message awaitSettled(Message pending, Duration wait, RequestAccess access) throws InterruptedException {
        long deadline =
                System.nanoTime() + Collections.min(List.of(wait, MAX_WAIT)).toNanos();
        Message message = pending;
        try (ConcurrencyLimit.Slot unused = waiting.acquire()) {
            for (long pause = 5;
                    message.state() == State.PENDING && deadline - System.nanoTime() > 0;
                    pause = Math.min(pause + 5, 200)) {
                Thread.sleep(pause);
                message = find(catalog, message.id());
                access.recheck();
            }
        }
        return message;
    }

    private static String parseCriterion(Criterion criterion, String text) {
        return switch (criterion) {
            case STATE -> state(text);
            case BATCH, PARENT ->
                Requests.uuid(text)
                        .orElseThrow(() -> new IllegalArgumentException("must be an id"))
                        .toString();
            case SINCE, UNTIL -> Requests.time(text).toString();
            default -> text;
        };
    }

    private static String state(String text) {
        if (State.of(text) == State.UNKNOWN) {
            throw new IllegalArgumentException("must be pending, suspended, delivered, terminated or held");
        }
        return text;
    }

    private static MessageQuery.Cursor cursor(String text) {
        return MessageQuery.Cursor.parse(text)
                .orElseThrow(() -> new IllegalArgumentException("must be the value of next in an earlier page"));
    }
}
