package dev.cloakroom.server.http;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.notifier.reference.ReferenceService;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.NewReference;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.ReferencePage;
import dev.cloakroom.routes.receive.ClientTransactions;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.config.UnitParser;
import dev.cloakroom.sql.Catalog;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Serves the references that messages on applications' brokers have to payloads. */
public final class ReferenceApi implements Api {
    private static final String PATH = "/v1/references/{id}";
    private static final Duration MAX_LIFETIME = Duration.ofDays(36_500);

    private final ReferenceService references;
    private final TransactionApi transactions;
    private final PayloadApi payloads;
    private final Catalog catalog;

    public ReferenceApi(
            ReferenceService references, TransactionApi transactions, PayloadApi payloads, Catalog catalog) {
        this.references = references;
        this.transactions = transactions;
        this.payloads = payloads;
        this.catalog = catalog;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/references", this::list, RequiredPermission.SEND_OR_RECEIVE_OR_READ);
        routes.get(PATH, this::show, RequiredPermission.SEND_OR_RECEIVE_OR_READ);
        routes.post(PATH, this::add, RequiredPermission.SEND_OR_RECEIVE);
        routes.post(
                PATH + "/confirm",
                context -> Requests.respond(context, references.confirm(owned(context))),
                RequiredPermission.SEND_OR_RECEIVE);
        routes.post(
                PATH + "/cancel",
                context -> Requests.respond(context, references.cancel(owned(context))),
                RequiredPermission.SEND_OR_RECEIVE);
        routes.get(PATH + "/payload", this::download, RequiredPermission.RECEIVE);
        routes.post(
                PATH + "/receive", context -> withReceipt(context, references::receive), RequiredPermission.RECEIVE);
        routes.post(
                PATH + "/return", context -> withReceipt(context, references::giveBack), RequiredPermission.RECEIVE);
        routes.post(PATH + "/release", this::release, RequiredPermission.RECEIVE);
        routes.post(
                PATH + "/keep",
                context -> Requests.respond(
                        context,
                        references.keep(
                                references.find(Requests.id(context)),
                                AuthFilter.actor(context),
                                confirmation(context))),
                RequiredPermission.OPERATE);
        routes.post(
                PATH + "/terminate",
                context -> Requests.respond(
                        context,
                        references.terminate(
                                references.find(Requests.id(context)),
                                AuthFilter.actor(context),
                                confirmation(context))),
                RequiredPermission.OPERATE);
    }

    private void list(Context context) {
        Requests.allowOnly(context, List.of("unfinished", "limit", "after"));
        Caller caller = AuthFilter.caller(context);
        int limit = Requests.limit(context);
        List<Reference> found = catalog.references()
                .findOpen(
                        Requests.flag(context, "unfinished"),
                        caller.may(Caller.READ) ? null : caller.token(),
                        caller.since(),
                        Requests.parameter(context, "after", TransactionApi::cursor)
                                .orElse(null),
                        limit + 1);
        Requests.respond(
                context,
                found.size() <= limit
                        ? new ReferencePage(found, null)
                        : new ReferencePage(
                                found.subList(0, limit),
                                found.get(limit - 1).id().toString()));
    }

    private void show(Context context) {
        Requests.allowOnly(context, List.of());
        Caller caller = AuthFilter.caller(context);
        Reference reference = references.find(Requests.id(context));
        if (!caller.may(Caller.READ) && !caller.ownsReference(reference)) {
            caller.require(Caller.RECEIVE + reference.inbox());
        }
        Requests.respond(context, reference);
    }

    private void add(Context context) {
        Requests.allowOnly(context, List.of("upload", "copyOf"));
        UUID id = Requests.id(context);
        UUID upload = id(context, "upload");
        UUID original = id(context, "copyOf");
        if ((upload == null) == (original == null)) {
            throw Requests.badRequest("Give either the parameter upload or the parameter copyOf.");
        }
        NewReference details = readDetails(context);
        Caller caller = AuthFilter.caller(context);
        boolean isNew = catalog.references().find(id).isEmpty();
        if (upload != null) {
            ClientTransactions.Decision decision =
                    new ClientTransactions.Decision(caller.token(), AuthFilter.actor(context), null);
            transactions.commit(
                    transactions.find(context, upload, false).id(),
                    decision,
                    uploads -> references.addFirst(id, uploads, caller.token(), details));
        } else if (isNew) {
            references.addCopy(id, receivable(context, requireNonNull(original)), caller.token(), details);
        }
        Requests.respond(
                context,
                catalog.references()
                        .find(id)
                        .filter(caller::ownsReference)
                        .orElseThrow(() -> new ProblemException(
                                ErrorCode.WRONG_STATE,
                                "Reference " + id
                                        + " was not added, because its id or its upload has already been used.")));
    }

    private NewReference readDetails(Context context) {
        NewReference details = Requests.body(context, NewReference.class);
        Long lifetime = details.lifetimeMillis();
        if (!Objects.toString(details.destination(), "").matches("[^\\p{Cc}\\p{Cs}]{1,1024}")) {
            throw Requests.badRequest("destination must be one line of 1 to 1,024 characters.");
        }
        if (lifetime == null ? details.shared() : (lifetime <= 0 || lifetime > MAX_LIFETIME.toMillis())) {
            throw Requests.badRequest(
                    "lifetimeMillis must be from 1 ms to 100 years. A shared reference must have it.");
        }
        requireOwnTransaction(context, details.transaction());
        return details;
    }

    private void download(Context context) throws IOException {
        Requests.allowOnly(context, List.of());
        Reference reference = receivable(context, Requests.id(context));
        if (!reference.staged()) {
            throw new ProblemException(
                    ErrorCode.PAYLOAD_GONE, "The payload has been deleted, because " + causeOfDeletion(reference));
        }
        payloads.serve(context, MessageApi.find(catalog, reference.messageId()));
    }

    private static String causeOfDeletion(Reference reference) {
        return switch (reference.state()) {
            case RELEASED ->
                reference.shared()
                        ? "the sender's topicRetention has passed."
                        : "the message was acknowledged and read.";
            case EXPIRED ->
                "the message's time to live has passed. To keep such payloads, set keepExpired on the sender.";
            case CANCELLED -> "its send was rolled back.";
            default -> "an operator has terminated it.";
        };
    }

    private void withReceipt(Context context, BiFunction<Reference, UUID, Reference> change) {
        Requests.allowOnly(context, List.of("receipt"));
        Requests.respond(context, change.apply(receivable(context, Requests.id(context)), receipt(context)));
    }

    private void release(Context context) {
        Requests.allowOnly(context, List.of("receipt", "delay", "transaction"));
        Reference reference = receivable(context, Requests.id(context));
        UUID transaction = id(context, "transaction");
        requireOwnTransaction(context, transaction);
        Duration delay =
                Requests.parameter(context, "delay", UnitParser::parseDuration).orElse(Duration.ZERO);
        Requests.respond(context, references.release(reference, receipt(context), delay, transaction));
    }

    private Reference owned(Context context) {
        Requests.allowOnly(context, List.of());
        Reference reference = references.find(Requests.id(context));
        if (!AuthFilter.caller(context).ownsReference(reference)) {
            throw ReferenceService.unknown(reference.id());
        }
        return reference;
    }

    private Reference receivable(Context context, UUID id) {
        Reference reference = references.find(id);
        AuthFilter.access(context).require(caller -> caller.require(Caller.RECEIVE + reference.inbox()));
        return reference;
    }

    private void requireOwnTransaction(Context context, @Nullable UUID transaction) {
        if (transaction != null) {
            transactions.find(context, transaction, false);
        }
    }

    private static @Nullable String confirmation(Context context) {
        Requests.allowOnly(context, List.of("confirm"));
        return Requests.parameter(context, "confirm", Function.identity()).orElse(null);
    }

    private static UUID receipt(Context context) {
        return Optional.ofNullable(id(context, "receipt"))
                .orElseThrow(() -> Requests.badRequest("The parameter receipt is required."));
    }

    private static @Nullable UUID id(Context context, String parameter) {
        return Requests.parameter(
                        context,
                        parameter,
                        text -> Requests.uuid(text).orElseThrow(() -> new IllegalArgumentException("must be a UUID")))
                .orElse(null);
    }
}
