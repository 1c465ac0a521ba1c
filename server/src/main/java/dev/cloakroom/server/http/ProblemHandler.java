package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Problem;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.receive.ErrorClassifier;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns every error into an RFC 9457 response, including the errors that Jetty finds before routing. */
final class ProblemHandler {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemHandler.class);
    private static final String TYPE = "application/problem+json";

    private static final BodyDrainer DRAINER = new BodyDrainer();

    private ProblemHandler() {}

    static void install(JavalinConfig config) {
        config.routes.exception(
                Exception.class,
                (failure, context) -> respond(context, ErrorClassifier.toProblem("The request failed", failure)));
        config.routes.exception(
                HttpResponseException.class, (unrouted, context) -> respond(context, unrouted(unrouted, context)));
        config.jetty.modifyServer(server -> server.setErrorHandler(ProblemHandler::respondToMalformed));
    }

    private static ProblemException unrouted(HttpResponseException failure, Context context) {
        if (failure.getStatus() != ErrorCode.METHOD_NOT_ALLOWED.status()) {
            return new ProblemException(
                    ErrorCode.NOT_FOUND, "The API has no such URL. Uploads go to /v1/inboxes/INBOX/NAME.");
        }
        String allowed = String.join(", ", failure.getDetails().values());
        context.header("Allow", allowed);
        return new ProblemException(ErrorCode.METHOD_NOT_ALLOWED, "This URL takes " + allowed + ".");
    }

    private static void respond(Context context, ProblemException failure) {
        Problem problem = failure.problem();
        if (failure.is(ErrorCode.INTERNAL_ERROR)) {
            LOG.error("A request failed", failure.getCause());
        } else if (failure.is(ErrorCode.STORE_FULL) || (problem.status() >= 500 && failure.getCause() != null)) {
            LOG.warn("{}", problem.detail());
        }
        if (context.res().isCommitted()) {
            // The response has started, so only a broken connection can tell the client that the body is incomplete.
            Requests.connection(context).close();
            return;
        }
        if (failure.is(ErrorCode.UNAVAILABLE)) {
            context.header("Retry-After", "2");
        }
        DRAINER.respond(context.status(problem.status()).contentType(TYPE), Requests.json(problem));
    }

    private static boolean respondToMalformed(Request request, Response response, Callback callback) {
        ErrorCode code = response.getStatus() < 500 ? ErrorCode.BAD_REQUEST : ErrorCode.UNAVAILABLE;
        boolean isTooLong = response.getStatus() == 414 || response.getStatus() == 431;
        Problem general = (isTooLong ? ErrorCode.TOO_LARGE : code)
                .problem("The request cannot be read: " + request.getAttribute(ErrorHandler.ERROR_MESSAGE)
                        + (isTooLong
                                ? ". Its URL and headers exceed http.maxHeaderSize."
                                : ". A name in a URL must be percent-encoded UTF-8, with no control character."));
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, TYPE);
        Content.Sink.write(
                response,
                true,
                Json.write(new Problem(general.title(), response.getStatus(), general.code(), general.detail())) + "\n",
                callback);
        return true;
    }
}
