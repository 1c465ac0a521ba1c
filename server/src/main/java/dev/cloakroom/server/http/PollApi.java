package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.notifier.ack.PlaceholderPoller;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.config.UnitParser;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.eclipse.jetty.util.BufferUtil;

/** Hands out the placeholders of queue outlets by HTTP long polling. */
public final class PollApi implements Api, AutoCloseable {
    static final int MAX_POLLS = 128;
    private static final Duration MAX_WAIT = Duration.ofMinutes(5);

    private final PlaceholderPoller poller;
    private final ConcurrencyLimit polls = new ConcurrencyLimit(MAX_POLLS, "requests for a placeholder");
    private volatile boolean isClosed;

    public PollApi(PlaceholderPoller poller) {
        this.poller = poller;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.post("/v1/outlets/{outlet}/next", this::next, RequiredPermission.CONSUME);
    }

    /** Ends the waiting requests, so that they do not delay the shutdown. */
    @Override
    public void close() {
        isClosed = true;
        polls.awaitAllFree(Duration.ofSeconds(2));
    }

    private void next(Context context) {
        String outlet = context.pathParam("outlet");
        RequestAccess access = AuthFilter.access(context);
        access.require(caller -> caller.require(Caller.CONSUME + outlet));
        Requests.allowOnly(context, List.of("wait", "ackTimeout"));
        Duration wait =
                Requests.parameter(context, "wait", UnitParser::parseDuration).orElse(Duration.ZERO);
        Duration ackTimeout = Requests.parameter(context, "ackTimeout", UnitParser::parseDuration)
                .orElse(null);
        if (ackTimeout != null && ackTimeout.toSeconds() < 1) {
            throw Requests.badRequest("The parameter ackTimeout must be at least 1s.");
        }
        // Discard any body, so that the connection has nothing left to read.
        var unusedBody = Requests.text(context);
        try (ConcurrencyLimit.Slot unused = polls.acquire()) {
            poller.next(
                            outlet,
                            Collections.min(List.of(wait, MAX_WAIT)),
                            ackTimeout,
                            () -> requireStillWanted(context, access))
                    .ifPresentOrElse(
                            placeholder -> context.contentType("application/cloudevents+json")
                                    .result((placeholder + "\n").getBytes(UTF_8)),
                            () -> context.status(HttpStatus.NO_CONTENT));
        }
    }

    private void requireStillWanted(Context context, RequestAccess access) {
        access.recheck();
        if (isClosed) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, "The node is stopping.");
        }
        if (hasDisconnected(context)) {
            Requests.connection(context).close();
            throw Requests.badRequest("The caller has closed the connection, or has sent another request on it.");
        }
    }

    /** Jetty does not read from a connection while it handles a request, so it would not notice. This read never blocks. */
    private static boolean hasDisconnected(Context context) {
        try {
            return Requests.connection(context).fill(BufferUtil.allocate(1)) != 0;
        } catch (IOException e) {
            return true;
        }
    }
}
