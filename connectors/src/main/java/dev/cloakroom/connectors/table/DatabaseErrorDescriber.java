package dev.cloakroom.connectors.table;

import dev.cloakroom.spi.io.Failures;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Describes PostgreSQL's errors without the values that its own messages quote. */
final class DatabaseErrorDescriber {
    /**
     * The SQLSTATEs of an invalid value, a violated constraint, a trigger's exception, and a key that is too long for
     * its index.
     */
    private static final Pattern CAUSED_BY_ROW = Pattern.compile("(22|23|44|P0).*|54000");

    /** The SQLSTATEs of a failed connection, a rejected login, a missing database, and a server that is stopping. */
    private static final Pattern UNREACHABLE = Pattern.compile("(08|28|3D|57P).*");

    /**
     * The last line of an error's context, if it names a parameter and its value. The words before them are translated.
     */
    private static final Pattern PARAMETER = Pattern.compile("(?m)^[^:\"\n]*\\$(\\d{1,4})(?: = '.*)?\\z");

    private static final String RAISE_ROUTINE = "exec_stmt_raise";
    private static final String POLICY_ROUTINE = "ExecWithCheckOptions";

    private DatabaseErrorDescriber() {}

    /** Returns the server's error if a row caused it. */
    static Optional<ServerErrorMessage> causedByRow(Exception failure) {
        return serverError(failure)
                .filter(error -> CAUSED_BY_ROW
                                .matcher(String.valueOf(error.getSQLState()))
                                .matches()
                        || POLICY_ROUTINE.equals(error.getRoutine()));
    }

    static boolean isUnreachable(Exception failure) {
        return innermost(SQLException.class, failure)
                .map(SQLException::getSQLState)
                .filter(UNREACHABLE.asMatchPredicate())
                .isPresent();
    }

    static BadDataException badRow(long line, ServerErrorMessage error, List<Column> columns) {
        return BadDataException.inRow(line, column(error, columns), cause(error) + ".");
    }

    /**
     * Describes a failure that was not caused by a row. It omits the server's details and context, which would quote
     * the row that was being read.
     */
    static String describe(Exception failure) {
        return serverError(failure)
                .map(error -> RAISE_ROUTINE.equals(error.getRoutine()) ? cause(error) : error.getMessage())
                .orElseGet(() -> Failures.describe(failure));
    }

    private static Optional<ServerErrorMessage> serverError(Exception failure) {
        return innermost(PSQLException.class, failure).map(PSQLException::getServerErrorMessage);
    }

    private static <T extends Throwable> Optional<T> innermost(Class<T> type, Exception failure) {
        return Failures.causeChain(failure).stream()
                .filter(type::isInstance)
                .map(type::cast)
                .reduce((outer, inner) -> inner);
    }

    private static String cause(ServerErrorMessage error) {
        String state = String.valueOf(error.getSQLState());
        String seeLog = " (SQLSTATE " + state + "). PostgreSQL's log has the message";
        if (RAISE_ROUTINE.equals(error.getRoutine())) {
            return "a trigger or function refused the row" + seeLog;
        }
        if (error.getConstraint() != null) {
            return "the row violates constraint " + error.getConstraint()
                    + switch (state) {
                        case "23505" -> ", because its key already exists";
                        case "23503" -> ", because the row that it refers to is missing";
                        default -> "";
                    };
        }
        return switch (state) {
            case "22P02", "22007" -> "the value is not valid for the column's type";
            case "22003", "22008", "22015" -> "the value is out of the column's range";
            case "22001" -> "the value is too long for the column";
            case "23502" -> "the value is missing, and the column is NOT NULL";
            case "23514" -> "no partition accepts the row";
            case "42501" -> "a row-level security policy refuses the row";
            default -> "the table refused the row" + seeLog;
        };
    }

    /**
     * Finds the column of a value that PostgreSQL cannot parse. Only the error's context text names the column or the
     * parameter, so this looks for its punctuation, and for no translated word.
     */
    private static @Nullable String column(ServerErrorMessage error, List<Column> columns) {
        String where = String.valueOf(error.getWhere());
        Matcher parameter = PARAMETER.matcher(where);
        if (!where.contains("COPY ") && parameter.find()) {
            return columns.stream()
                    .skip(Math.max(Integer.parseInt(parameter.group(1)) - 1, 0))
                    .map(Column::name)
                    .findFirst()
                    .orElse(null);
        }
        return columns.stream()
                .map(Column::name)
                .filter(name -> where.contains(" " + name + ": "))
                .min(Comparator.comparing(name -> where.indexOf(" " + name + ": ")))
                .orElse(error.getColumn());
    }
}
