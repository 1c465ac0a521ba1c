package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import picocli.CommandLine;

/** An id as it was typed: all of it, or any part that no other has. */
record Id(String text) {
    private static final int WHOLE = 36;
    private static final int SAFE = 8;

    /** Throws picocli's exception, for a wrong call. */
    static Id of(String typed) {
        String text = typed.strip().toLowerCase(Locale.ROOT);
        if (!text.matches("[0-9a-f-]{4,35}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")) {
            throw new CommandLine.TypeConversionException(
                    "'" + typed + "' is not an id such as send and list print, or four characters or more of one");
        }
        return new Id(text);
    }

    /** For what cannot be undone. Among thousands of ids, a mistyped short part is likely to be another's. */
    void requireSafeToDestroy() {
        if (text.length() < SAFE) {
            throw new Failure(
                    Main.WRONG_CALL,
                    "This cannot be undone, so give " + SAFE + " characters or more of the id, and not only " + text
                            + ".");
        }
    }

    UUID ofMessage(Cloakroom cloakroom) throws IOException {
        return text.length() == WHOLE
                ? UUID.fromString(text)
                : only(
                        "message",
                        cloakroom.messages(Query.all().idContains(text).limit(3)).items().stream()
                                .map(Message::id)
                                .toList());
    }

    UUID ofTransaction(Cloakroom cloakroom) throws IOException {
        return text.length() == WHOLE
                ? UUID.fromString(text)
                : only(
                        "unsettled transaction",
                        cloakroom.unsettledTransactions().stream()
                                .map(Transaction::id)
                                .filter(id -> id.toString().contains(text))
                                .limit(3)
                                .toList());
    }

    private UUID only(String kind, List<UUID> found) {
        if (found.isEmpty()) {
            throw new Failure(Main.FAILED, "No " + kind + " has " + text + " in its id.");
        }
        if (found.size() > 1) {
            throw new Failure(
                    Main.WRONG_CALL,
                    "More than one " + kind + " has " + text + " in its id, such as " + found.get(0) + " and "
                            + found.get(1) + ". Ids differ most at their end.");
        }
        return found.get(0);
    }
}
