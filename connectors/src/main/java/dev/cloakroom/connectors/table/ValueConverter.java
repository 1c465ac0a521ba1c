package dev.cloakroom.connectors.table;

/** Turns a file's text into the input for one PostgreSQL type, and rejects a value that the type would change. */
interface ValueConverter {
    /** Leaves the value for PostgreSQL to validate. */
    ValueConverter UNCHANGED = text -> text;

    /** The caller adds the line and the column to a {@link BadDataException}. */
    String convert(String text) throws BadDataException;

    /** The error for a value that fits only if the outlet's {@code round} allows it. */
    static BadDataException needsRounding(String cause) {
        return BadDataException.inRow(cause + ". To round it to fit, add the column to the outlet's round.");
    }
}
