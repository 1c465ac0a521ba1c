package dev.cloakroom.connectors.table;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends batches of rows to a table. After a failure of {@link #finish}, it can start another batch. */
interface RowWriter {
    /** Adds a row to the batch. Nothing else may use the connection until the batch is finished. */
    void write(List<@Nullable String> values) throws SQLException;

    /** Ends the batch, and returns how many of its rows the table has stored. */
    long finish() throws SQLException;
}
