package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.store.PayloadException;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.sql.SQLException;
import java.util.List;
import org.springframework.jms.JmsException;
import org.springframework.transaction.TransactionException;

/** Maps a failure of a store, the database or the broker to an error code and a description. */
public final class ErrorClassifier {
    private ErrorClassifier() {}

    /**
     * Returns the error response for a request that failed.
     *
     * @param what the start of the error message, such as "The upload failed"
     */
    public static ProblemException toProblem(String what, Throwable failure) {
        List<Throwable> chain = Failures.causeChain(failure);
        for (Throwable throwable : chain) {
            if (throwable instanceof ProblemException problem) {
                return problem;
            }
            if (throwable instanceof PayloadException payloadFailure) {
                return new ProblemException(
                        payloadFailure.code(), String.valueOf(payloadFailure.getMessage()), payloadFailure);
            }
        }
        String detail = what + (chain.stream().anyMatch(SQLException.class::isInstance) ? " in the database: " : ": ")
                + Failures.describe(failure) + ". ";
        if (chain.stream().anyMatch(ErrorClassifier::isDiskFull)) {
            return new ProblemException(
                    ErrorCode.STORE_FULL, detail + "Free some space on the node, and retry.", failure);
        }
        if (chain.stream().anyMatch(ErrorClassifier::isInfrastructureFailure)) {
            return new ProblemException(ErrorCode.UNAVAILABLE, detail + "Try again later.", failure);
        }
        return new ProblemException(ErrorCode.INTERNAL_ERROR, what + ". The node's log has the cause.", failure);
    }

    private static boolean isDiskFull(Throwable throwable) {
        if (throwable instanceof SQLException sql) {
            return "53100".equals(sql.getSQLState());
        }
        // Java does not report errno, so this matches the text. The launcher stops the C library from translating it.
        String text = throwable instanceof FileSystemException file ? file.getReason() : throwable.getMessage();
        return "No space left on device".equals(text) || "Disk quota exceeded".equals(text);
    }

    private static boolean isInfrastructureFailure(Throwable throwable) {
        return throwable instanceof IOException
                // These SQLSTATE classes mean bad data or a bad statement, which a retry does not fix.
                || (throwable instanceof SQLException sql
                        && !String.valueOf(sql.getSQLState()).matches("(22|23|42).*"))
                || throwable instanceof JMSException
                || throwable instanceof JmsException
                || throwable instanceof TransactionException;
    }
}
