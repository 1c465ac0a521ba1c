package dev.cloakroom.server.http;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.config.Quantities;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Progress;
import dev.cloakroom.sql.Search;
import dev.cloakroom.sql.Search.Criterion;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Lists and shows messages. */
public final class MessageApi implements Api {
    static final int MOST_WAITING = 128;

    private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

    private static final List<String> LIST_PARAMETERS = Stream.concat(
                    Stream.of(Criterion.values()).map(Criterion::toString), Stream.of("limit", "after"))
            .toList();

    private final Catalog catalog;
    private final Slots waiting = new Slots(MOST_WAITING, "requests that wait");

    public MessageApi(Catalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/messages", this::list, Need.SEND_OR_READ);
        routes.get("/v1/messages/{id}", this::show, Need.SEND_OR_READ);
    }

    /** The message, or else a refusal that tells "unknown" from "still committing". */
    static Message find(Catalog catalog, UUID id) {
        return catalog.messages().find(id).orElseGet(() -> {
            if (catalog.drafts().isBeingCommitted(id)) {
                throw new ProblemException(
                        ErrorCode.UNAVAILABLE,
                        "The commit of message " + id + " is being completed. Try again shortly.");
            }
            return catalog.messages().find(id).orElseThrow(() -> unknown(id));
        });
    }

    /** Also for one that is another's, of which the caller is to learn nothing. */
    static ProblemException unknown(UUID id) {
        return new ProblemException(ErrorCode.NOT_FOUND, "There is no message " + id + ".");
    }

    private void list(Context context) {
        Requests.allowOnly(context, LIST_PARAMETERS);
        Map<Criterion, String> criteria = new EnumMap<>(Criterion.class);
        for (Criterion criterion : Criterion.values()) {
            Requests.parameter(context, criterion.toString(), text -> checked(criterion, text))
                    .ifPresent(value -> criteria.put(criterion, value));
        }
        Caller caller = Gate.caller(context);
        if (!caller.may(Caller.READ)
                && !caller.owns(criteria.computeIfAbsent(Criterion.SENDER, own -> requireNonNull(caller.token())))) {
            throw caller.forbidden(Caller.READ);
        }
        Search search = new Search(
                criteria,
                caller.may(Caller.READ) ? null : caller.since(),
                Requests.parameter(context, "after", MessageApi::cursor).orElse(null),
                Requests.limit(context));
        Requests.answer(context, catalog.messages().search(search));
    }

    private void show(Context context) throws InterruptedException {
        Requests.allowOnly(context, List.of("wait"));
        Duration wait =
                Requests.parameter(context, "wait", Quantities::duration).orElse(Duration.ZERO);
        UUID id = Requests.id(context);
        // A tus client takes the end of its URL for its message's id, also where it has only repeated an upload.
        Message message = catalog.messages()
                .find(id)
                .orElseGet(() -> find(
                        catalog, catalog.uploads().find(id).map(Progress::id).orElse(id)));
        RequestAccess access = Gate.access(context);
        access.require(caller -> requireVisible(message, caller));
        Requests.answer(
                context, message.state() == State.PENDING && !wait.isZero() ? settled(message, wait, access) : message);
    }

    static void requireVisible(Message message, Caller caller) {
        if (!caller.may(Caller.READ) && !caller.ownsMessage(message)) {
            throw unknown(message.id());
        }
    }

    /** Asks the catalog, since any node may be the one that delivers. */
    private Message settled(Message pending, Duration wait, RequestAccess access) throws InterruptedException {
        long deadline =
                System.nanoTime() + Collections.min(List.of(wait, LONGEST_WAIT)).toNanos();
        Message message = pending;
        try (Slots.Slot unused = waiting.take()) {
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

    private static String checked(Criterion criterion, String text) {
        return switch (criterion) {
            case STATE -> state(text);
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

    private static Search.Cursor cursor(String text) {
        return Search.Cursor.parse(text)
                .orElseThrow(() -> new IllegalArgumentException("must be the next of an earlier page"));
    }
}
