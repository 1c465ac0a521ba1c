package dev.cloakroom.cli;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.protocol.TransactionPage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "transactions",
        footer = {"  cloakroom transactions", "  cloakroom transactions rollback 5d20b7f1"},
        description =
                "Lists the clients' transactions that are open or prepared, or settles one. At a terminal it asks first.")
final class TransactionsCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(index = "0", arity = "0..1", paramLabel = "commit|rollback", description = "How to settle it.")
    private @Nullable String step;

    @Parameters(index = "1", arity = "0..1", paramLabel = "ID", description = "The transaction.")
    private @Nullable Id id;

    @Mixin
    private Confirmation confirmation = new Confirmation();

    @Override
    public Integer call() throws IOException {
        if (step == null) {
            node.print(new TransactionPage(node.connect().unsettledTransactions(), null), TransactionsCommand::print);
            return Main.DONE;
        }
        if (id == null || !List.of("commit", "rollback").contains(step)) {
            throw new Failure(Main.WRONG_CALL, "Give commit ID, rollback ID, or nothing for a list.");
        }
        id.requireSafeToDestroy();
        Cloakroom cloakroom = node.connect().withPatience(Duration.ZERO);
        Transaction seen = cloakroom.transaction(id.ofTransaction(cloakroom));
        boolean commits = step.equals("commit");
        boolean isUnsettled = seen.state() == Transaction.Phase.OPEN || seen.state() == Transaction.Phase.PREPARED;
        if (isUnsettled && !confirmation.isGiven() && Terminal.isInteractive()) {
            Confirmation.ask("This " + (commits ? "delivers " : "deletes ")
                    + Terminal.count(seen.messages().size(), "upload", "uploads") + " of the " + seen.state()
                    + " transaction " + requireNonNullElse(seen.xid(), seen.id().toString()) + ".");
        }
        String code = confirmation.code().orElseGet(seen::confirmation);
        node.print(
                commits ? cloakroom.commit(seen.id(), code) : cloakroom.rollback(seen.id(), code),
                settled -> Terminal.print("Transaction " + settled.id() + " is " + settled.state()
                        + (commits
                                ? ", with " + Terminal.count(settled.messages().size(), "upload.", "uploads.")
                                : ".")));
        return Main.DONE;
    }

    private static void print(TransactionPage page) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("ID", "AGE", "STATE", "UPLOADS", "XID", "CONFIRM")));
        for (Transaction transaction : page.items()) {
            rows.add(List.of(
                    transaction.id().toString(),
                    Terminal.age(transaction.createdAt()),
                    transaction.state().toString(),
                    Integer.toString(transaction.messages().size()),
                    requireNonNullElse(transaction.xid(), "-"),
                    transaction.confirmation()));
        }
        Terminal.table(rows);
    }
}
