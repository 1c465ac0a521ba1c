package dev.cloakroom.routes;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.staging.PayloadException;
import jakarta.jms.JMSException;
import jakarta.transaction.RollbackException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jms.JmsException;
import org.springframework.transaction.TransactionException;

/** Puts the failure of a store, the database or the broker into words and a code. */
public final class Faults {
    private static final int DEEPEST = 20;

    private Faults() {}

    /**
     * The answer to a request that failed.
     *
     * @param what the start of a sentence
     */
    public static ProblemException problem(String what, Throwable failure) {
        List<Throwable> chain = chain(failure);
        for (Throwable link : chain) {
            if (link instanceof ProblemException refusal) {
                return refusal;
            }
            if (link instanceof PayloadException damage) {
                return new ProblemException(damage.code(), String.valueOf(damage.getMessage()), damage);
            }
        }
        String detail = what + (chain.stream().anyMatch(SQLException.class::isInstance) ? " in the database: " : ": ")
                + describe(failure) + ". ";
        if (chain.stream().anyMatch(Faults::meansFull)) {
            return new ProblemException(
                    ErrorCode.STORE_FULL, detail + "Free some space on the node, and try again.", failure);
        }
        if (chain.stream().anyMatch(Faults::isOfInfrastructure)) {
            return new ProblemException(ErrorCode.UNAVAILABLE, detail + "Try again later.", failure);
        }
        return new ProblemException(ErrorCode.INTERNAL_ERROR, what + ". The node's log has the cause.", failure);
    }

    /** The innermost cause, on one line and without a full stop. */
    public static String describe(Throwable failure) {
        String description = failure.getClass().getSimpleName();
        for (Throwable link : chain(failure)) {
            if (link instanceof FileSystemException file && file.getReason() == null) {
                description = file.getFile() + ": " + reason(file);
            } else if (link.getMessage() != null) {
                description = link.getMessage();
            }
        }
        return description.replaceAll("[\\p{Cc}\\s]+", " ").replaceFirst("[. ]+$", "");
    }

    private static String reason(FileSystemException failure) {
        if (failure instanceof AccessDeniedException) {
            return "Permission denied";
        }
        if (failure instanceof NoSuchFileException) {
            return "No such file or folder";
        }
        return failure instanceof NotDirectoryException
                ? "Not a folder"
                : failure.getClass().getSimpleName();
    }

    private static boolean meansFull(Throwable link) {
        if (link instanceof SQLException sql) {
            return "53100".equals(sql.getSQLState());
        }
        // Java reports no errno. The launcher keeps the C library from translating these texts.
        String text = link instanceof FileSystemException file ? file.getReason() : link.getMessage();
        return "No space left on device".equals(text) || "Disk quota exceeded".equals(text);
    }

    private static boolean isOfInfrastructure(Throwable link) {
        return link instanceof IOException
                // A statement that is wrong will be so again.
                || (link instanceof SQLException sql
                        && !String.valueOf(sql.getSQLState()).matches("(22|23|42).*"))
                || link instanceof JMSException
                || link instanceof JmsException
                || link instanceof TransactionException;
    }

    static List<Throwable> chain(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Faults::cause)
                .limit(DEEPEST)
                .toList();
    }

    /** Narayana reports the branch that failed as a suppressed exception. */
    private static @Nullable Throwable cause(Throwable link) {
        return link instanceof RollbackException && link.getCause() == null && link.getSuppressed().length > 0
                ? link.getSuppressed()[0]
                : link.getCause();
    }
}
