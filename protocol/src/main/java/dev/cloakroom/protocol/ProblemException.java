package dev.cloakroom.protocol;

/** A request was refused. The node throws this to send the problem as its response, and the client rethrows it. */
public final class ProblemException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Problem problem;

    public ProblemException(Problem problem) {
        super(problem.detail());
        this.problem = problem;
    }

    public ProblemException(ErrorCode code, String detail) {
        this(code.problem(detail));
    }

    public ProblemException(ErrorCode code, String detail, Throwable cause) {
        super(detail, cause);
        this.problem = code.problem(detail);
    }

    public Problem problem() {
        return problem;
    }

    /** Returns whether the error is permanent, as {@link ErrorCode#isPermanent()} does. It also knows newer codes. */
    public boolean isPermanent() {
        return ErrorCode.isPermanent(problem.status());
    }

    public boolean is(ErrorCode code) {
        return problem.code().equals(code.code());
    }
}
