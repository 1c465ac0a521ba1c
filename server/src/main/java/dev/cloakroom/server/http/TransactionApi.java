package dev.cloakroom.server.http;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.protocol.TransactionPage;
import dev.cloakroom.routes.receive.ClientTransactions;
import dev.cloakroom.routes.receive.ClientTransactions.Decision;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.config.UnitParser;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.payload.CompletedDraft;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Opens, lists, prepares, commits and rolls back client transactions. */
public final class TransactionApi implements Api {
    private static final String PATH = "/v1/transactions";

    private final ClientTransactions transactions;
    private final Catalog catalog;
    private final ConcurrencyLimit commits = new ConcurrencyLimit(8, "commits");

    public TransactionApi(ClientTransactions transactions, Catalog catalog) {
        this.transactions = transactions;
        this.catalog = catalog;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.post(PATH, this::open, RequiredPermission.SEND_OR_RECEIVE);
        routes.get(PATH, this::list, RequiredPermission.SEND_OR_RECEIVE_OR_READ);
        routes.get(PATH + "/{id}", this::show, RequiredPermission.SEND_OR_RECEIVE_OR_READ);
        routes.post(PATH + "/{id}/prepare", this::prepare, RequiredPermission.SEND_OR_RECEIVE);
        routes.post(
                PATH + "/{id}/rollback",
                context -> settle(context, transactions::rollback),
                RequiredPermission.SEND_OR_RECEIVE);
        routes.post(
                PATH + "/{id}/commit", context -> settle(context, this::commit), RequiredPermission.SEND_OR_RECEIVE);
    }

    private void open(Context context) {
        Requests.allowOnly(context, List.of());
        Map<?, ?> body = Requests.body(context, Map.class);
        body.forEach((key, value) -> {
            if (!List.of("idleTimeout", "xid").contains(String.valueOf(key))) {
                throw Requests.badRequest("The body accepts only idleTimeout and xid, not " + Json.write(key) + ".");
            }
        });
        String xid = Objects.toString(body.get("xid"), null);
        if (xid != null && !xid.matches("[^\\p{Cc}\\p{Cs}]{1,512}")) {
            throw Requests.badRequest("xid must be one line of 1 to 512 characters.");
        }
        Transaction transaction = transactions.open(
                AuthFilter.caller(context).token(), xid, idleTimeout(Objects.toString(body.get("idleTimeout"), "24h")));
        Requests.respond(
                context.status(HttpStatus.CREATED).header("Location", PATH + "/" + transaction.id()), transaction);
    }

    private void list(Context context) {
        Requests.allowOnly(context, List.of("state", "xid", "limit", "after"));
        int limit = Requests.limit(context);
        List<Transaction> found = catalog.clientTransactions()
                .search(
                        AuthFilter.caller(context).may(Caller.READ)
                                ? null
                                : AuthFilter.caller(context).token(),
                        Requests.parameter(context, "state", TransactionApi::phase)
                                .orElse(null),
                        Requests.parameter(context, "xid", Function.identity()).orElse(null),
                        Requests.parameter(context, "after", TransactionApi::cursor)
                                .orElse(null),
                        limit + 1);
        Requests.respond(
                context,
                found.size() <= limit
                        ? new TransactionPage(found, null)
                        : new TransactionPage(
                                found.subList(0, limit),
                                found.get(limit - 1).id().toString()));
    }

    private void show(Context context) {
        Requests.allowOnly(context, List.of());
        Requests.respond(context, find(context, AuthFilter.caller(context).may(Caller.READ)));
    }

    private void prepare(Context context) {
        Requests.allowOnly(context, List.of());
        Requests.respond(context, transactions.prepare(find(context, false).id()));
    }

    private void settle(Context context, BiFunction<UUID, Decision, Transaction> step) {
        Requests.allowOnly(context, List.of("confirm"));
        Decision decision = new Decision(
                AuthFilter.caller(context).token(),
                AuthFilter.actor(context),
                Requests.parameter(context, "confirm", Function.identity()).orElse(null));
        Transaction transaction = find(context, false);
        if (context.queryParam("confirm") != null
                || !Objects.equals(AuthFilter.caller(context).token(), transaction.sender())) {
            AuditFilter.recordAction(context, context.path().contains("/commit") ? "commit" : "rollback");
        }
        Requests.respond(context, step.apply(transaction.id(), decision));
    }

    private Transaction commit(UUID id, Decision decision) {
        return commit(id, decision, uploads -> {});
    }

    Transaction commit(UUID id, Decision decision, Consumer<List<CompletedDraft>> alsoCommit) {
        try (ConcurrencyLimit.Slot unused = commits.acquire()) {
            return transactions.commit(id, decision, alsoCommit);
        }
    }

    private Transaction find(Context context, boolean anyOwner) {
        return find(context, Requests.id(context), anyOwner);
    }

    Transaction find(Context context, UUID id, boolean anyOwner) {
        Transaction transaction = transactions.find(id);
        if (!anyOwner && !AuthFilter.caller(context).ownsTransaction(transaction)) {
            throw ClientTransactions.unknown(transaction.id());
        }
        return transaction;
    }

    private static Duration idleTimeout(String text) {
        try {
            Duration timeout = UnitParser.parseDuration(text);
            if (timeout.isZero()) {
                throw new IllegalArgumentException("must be longer than zero");
            }
            return timeout;
        } catch (IllegalArgumentException e) {
            throw Requests.badRequest("idleTimeout " + e.getMessage() + ".");
        }
    }

    private static Transaction.Phase phase(String text) {
        Transaction.Phase phase = Transaction.Phase.of(text);
        if (phase == Transaction.Phase.UNKNOWN) {
            throw new IllegalArgumentException("must be open, prepared, committed or rolled-back");
        }
        return phase;
    }

    static UUID cursor(String text) {
        return Requests.uuid(text)
                .orElseThrow(() -> new IllegalArgumentException("must be the value of next in an earlier page"));
    }
}
