package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import picocli.CommandLine;

/** An id as the user typed it: either complete, or a unique part of it. */
record IdArgument(String text) {
    private static final int FULL_LENGTH = 36;
    private static final int MIN_DESTRUCTIVE_LENGTH = 8;

    /** Parses an argument. Throws picocli's conversion exception if it is invalid, which results in a usage error. */
    static IdArgument of(String argument) {
        String text = argument.strip().toLowerCase(Locale.ROOT);
        if (!text.matches("[0-9a-f-]{4,35}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")) {
            throw new CommandLine.TypeConversionException("'" + argument
                    + "' is not a valid id. Use at least four characters of an id that send or list prints");
        }
        return new IdArgument(text);
    }

    /**
     * Requires a longer part of the id, for commands that cannot be undone. Among thousands of ids, a short part with a
     * typo is likely to match another id.
     */
    void requireSafeToDestroy() {
        if (text.length() < MIN_DESTRUCTIVE_LENGTH) {
            throw new CommandException(
                    Main.EXIT_USAGE,
                    "This cannot be undone, so specify at least " + MIN_DESTRUCTIVE_LENGTH
                            + " characters of the id, not only " + text + ".");
        }
    }

    UUID resolveMessage(Cloakroom cloakroom) throws IOException {
        return text.length() == FULL_LENGTH
                ? UUID.fromString(text)
                : singleMatch(
                        "message",
                        cloakroom.messages(Query.all().idContains(text).limit(3)).items().stream()
                                .map(Message::id)
                                .toList());
    }

    UUID resolveTransaction(Cloakroom cloakroom) throws IOException {
        return text.length() == FULL_LENGTH
                ? UUID.fromString(text)
                : singleMatch(
                        "unsettled transaction",
                        cloakroom.unsettledTransactions().stream()
                                .map(Transaction::id)
                                .filter(id -> id.toString().contains(text))
                                .limit(3)
                                .toList());
    }

    UUID resolveReference(Cloakroom cloakroom) throws IOException {
        return text.length() == FULL_LENGTH
                ? UUID.fromString(text)
                : singleMatch(
                        "open reference",
                        cloakroom.references().list(false).stream()
                                .map(Reference::id)
                                .filter(id -> id.toString().contains(text))
                                .limit(3)
                                .toList());
    }

    private UUID singleMatch(String kind, List<UUID> matches) {
        if (matches.isEmpty()) {
            throw new CommandException(Main.EXIT_FAILED, "No " + kind + " has " + text + " in its id.");
        }
        if (matches.size() > 1) {
            throw new CommandException(
                    Main.EXIT_USAGE,
                    "More than one " + kind + " has " + text + " in its id, such as " + matches.get(0) + " and "
                            + matches.get(1) + ". Use the end of the id, where ids differ most.");
        }
        return matches.get(0);
    }
}
