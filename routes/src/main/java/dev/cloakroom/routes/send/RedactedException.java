package dev.cloakroom.routes.send;

import dev.cloakroom.spi.io.Failures;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a failure that is safe to log. It keeps the classes and stack traces of the causes and omits their messages,
 * in which a library may have quoted a URL, a header or a password.
 */
public final class RedactedException extends Exception {
    private static final long serialVersionUID = 1;

    private RedactedException(Throwable original, @Nullable RedactedException cause) {
        super(describe(original), cause);
        setStackTrace(original.getStackTrace());
    }

    public static RedactedException of(Throwable failure) {
        List<Throwable> chain = Failures.causeChain(failure);
        RedactedException cause = null;
        for (int i = chain.size() - 1; i > 0; i--) {
            cause = new RedactedException(chain.get(i), cause);
        }
        return new RedactedException(failure, cause);
    }

    private static String describe(Throwable failure) {
        String type = failure.getClass().getName();
        if (failure instanceof SQLException sql) {
            return type + ", SQLSTATE " + sql.getSQLState();
        }
        // The JVM writes these messages, and they name only classes and members.
        return failure instanceof NoClassDefFoundError || failure instanceof IncompatibleClassChangeError
                ? type + ": " + failure.getMessage()
                : type;
    }
}
