package dev.cloakroom.spi.io;

import jakarta.transaction.RollbackException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns exceptions into text for messages and logs. */
public final class Failures {
    private static final int MAX_CAUSE_DEPTH = 20;

    private Failures() {}

    /** Describes the innermost cause, on one line and without a full stop. */
    public static String describe(Throwable failure) {
        String description = failure.getClass().getSimpleName();
        for (Throwable throwable : causeChain(failure)) {
            if (throwable instanceof FileSystemException file && file.getReason() == null) {
                description = file.getFile() + ": " + reason(file);
            } else if (throwable.getMessage() != null) {
                description = throwable.getMessage();
            }
        }
        return oneLine(description);
    }

    /** Returns the text on one line and without a full stop. */
    public static String oneLine(String description) {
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

    /** The failure and its causes, outermost first. */
    public static List<Throwable> causeChain(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Failures::cause)
                .limit(MAX_CAUSE_DEPTH)
                .toList();
    }

    /** Narayana reports the branch that failed as a suppressed exception. */
    private static @Nullable Throwable cause(Throwable throwable) {
        return throwable instanceof RollbackException
                        && throwable.getCause() == null
                        && throwable.getSuppressed().length > 0
                ? throwable.getSuppressed()[0]
                : throwable.getCause();
    }
}
