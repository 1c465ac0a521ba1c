package dev.cloakroom.server.sftp;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.receive.ErrorClassifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what a client is told about a failure. */
final class SftpErrors {
    private static final Logger LOG = LoggerFactory.getLogger(SftpErrors.class);

    private SftpErrors() {}

    static ProblemException toProblem(Exception failure) {
        ProblemException problem = ErrorClassifier.toProblem("The request failed", failure);
        if (problem.is(ErrorCode.INTERNAL_ERROR) && !problem.equals(failure)) {
            LOG.error("An SFTP request failed unexpectedly", failure);
        }
        return problem;
    }
}
