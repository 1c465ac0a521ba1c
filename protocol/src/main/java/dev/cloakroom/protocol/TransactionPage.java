package dev.cloakroom.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Transactions, newest first.
 *
 * @param next the cursor for the following page, or null on the last one
 */
public record TransactionPage(
        List<Transaction> items, @Nullable String next) {}
