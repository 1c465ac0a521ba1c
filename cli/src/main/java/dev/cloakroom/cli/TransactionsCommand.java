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
        description = "Lists open and prepared client transactions, or commits or rolls back one of them."
                + " At a terminal, it asks for confirmation first.")
final class TransactionsCommand implements Callable<Integer> {
    @Mixin
    private NodeOptions node = new NodeOptions();

    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "commit|rollback",
            description = "Whether to commit or roll back the transaction.")
    private @Nullable String action;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "ID",
            description = "The transaction's id, or a unique part of it.")
    private @Nullable IdArgument id;

    @Mixin
    private ConfirmationOptions confirmation = new ConfirmationOptions();

    @Override
    public Integer call() throws IOException {
        if (action == null) {
            node.print(new TransactionPage(node.connect().unsettledTransactions(), null), TransactionsCommand::print);
            return Main.EXIT_OK;
        }
        if (id == null || !List.of("commit", "rollback").contains(action)) {
            throw new CommandException(Main.EXIT_USAGE, "Specify commit ID, rollback ID, or no arguments for a list.");
        }
        id.requireSafeToDestroy();
        Cloakroom cloakroom = node.connect().withPatience(Duration.ZERO);
        Transaction current = cloakroom.transaction(id.resolveTransaction(cloakroom));
        boolean isCommit = action.equals("commit");
        boolean isUnsettled =
                current.state() == Transaction.Phase.OPEN || current.state() == Transaction.Phase.PREPARED;
        if (isUnsettled && !confirmation.isGiven() && Terminal.isInteractive()) {
            ConfirmationOptions.ask("This " + (isCommit ? "delivers " : "deletes ")
                    + Terminal.count(current.messages().size(), "upload", "uploads") + " of the " + current.state()
                    + " transaction "
                    + requireNonNullElse(current.xid(), current.id().toString()) + "."
                    + (String.valueOf(current.xid()).startsWith("jms:")
                            ? " It also settles the large JMS messages that were sent or received in it."
                            : ""));
        }
        String code = confirmation.code().orElseGet(current::confirmation);
        node.print(
                isCommit ? cloakroom.commit(current.id(), code) : cloakroom.rollback(current.id(), code),
                settled -> Terminal.print("Transaction " + settled.id() + " is " + settled.state()
                        + (isCommit
                                ? ", with " + Terminal.count(settled.messages().size(), "upload.", "uploads.")
                                : ".")));
        return Main.EXIT_OK;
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
