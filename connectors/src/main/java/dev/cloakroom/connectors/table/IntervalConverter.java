package dev.cloakroom.connectors.table;

import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;

/** Rejects an interval that its column would truncate, as {@code interval day} does with hours. */
final class IntervalConverter implements ValueConverter {
    private static final Pattern BELOW_MICROSECONDS = Pattern.compile("\\.\\d{6}0*[1-9]");

    /** A plain whole number is read in the unit of the column's smallest field, so it always fits. */
    private static final Pattern WHOLE_NUMBER = Pattern.compile("[-+]?\\d+");

    /** A modifier has a bit for each field in its upper half, and the precision in its lower half. */
    private static final int HAS_SECONDS = 1 << 28;

    private static final int FULL_PRECISION = 0xFFFF;

    private final int modifier;
    private final Handle handle;

    IntervalConverter(int modifier, Handle handle) {
        this.modifier = modifier;
        this.handle = handle;
    }

    @Override
    public String convert(String text) throws BadDataException {
        if (BELOW_MICROSECONDS.matcher(text).find()
                || (modifier >= 0 && !WHOLE_NUMBER.matcher(text).matches() && !fits(text))) {
            throw ValueConverter.needsRounding("the interval has smaller parts than the column keeps");
        }
        return text;
    }

    /**
     * Asks PostgreSQL to parse the value with and without the column's limit, because only PostgreSQL knows every
     * interval notation.
     */
    private boolean fits(String text) throws BadDataException {
        try {
            return handle.createQuery("""
                    SELECT interval_in(CAST(:text AS cstring), 0, :limited) = interval_in(CAST(:text AS cstring), 0, :unlimited)""")
                    .bind("text", text)
                    .bind("limited", modifier)
                    .bind("unlimited", (modifier & HAS_SECONDS) == 0 ? -1 : modifier | FULL_PRECISION)
                    .mapTo(Boolean.class)
                    .one();
        } catch (UnableToExecuteStatementException e) {
            if (e.getCause() instanceof SQLException cause
                    && String.valueOf(cause.getSQLState()).startsWith("22")) {
                throw BadDataException.inRow("the value is not an interval.");
            }
            throw e;
        }
    }
}
