package dev.cloakroom.server.http;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.journal.audit.AccessRecorder;
import dev.cloakroom.journal.audit.Actor;
import dev.cloakroom.journal.audit.AuditLog;
import dev.cloakroom.protocol.ErrorCode;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Records requests in the audit log. Every {@code POST} that needs {@code operate} or {@code admin} is recorded before it runs, so a new route
 * cannot be forgotten, and no action is done without a record. A failure adds a second event.
 */
public record AuditFilter(AuditLog log, AccessRecorder recorder) implements Api {
    private static final String FILTER = "audit filter";
    private static final String RECORDED_STEP = "audited step";
    private static final int MAX_URL_LENGTH = 1_000;
    private static final Pattern MESSAGE_PATH = Pattern.compile("/v1/messages/([^/]+)/.*");
    private static final Pattern ADDRESS = Pattern.compile("[0-9A-Fa-f:.]{3,45}");

    /** The steps whose name is not the last segment of their path. */
    private static final Map<String, String> STEPS =
            Map.of("on", "trace", "off", "trace", "config", "config-apply", "erasures", "erase");

    @Override
    public void addTo(RoutesConfig routes) {
        routes.beforeMatched(this::recordIfPrivileged);
        routes.after(this::recordOutcome);
    }

    static Actor actor(Context context) {
        return actor(context, AuthFilter.caller(context).token());
    }

    /** A client can send any {@code X-Forwarded-For}, so the address of the connection itself is always recorded too. */
    static Actor actor(Context context, @Nullable String name) {
        String forwarded = StringUtils.substringAfterLast(
                        "," + String.join(",", Collections.list(context.req().getHeaders("X-Forwarded-For"))), ",")
                .strip();
        return new Actor(name, (ADDRESS.matcher(forwarded).matches() ? forwarded + " via " : "") + context.ip());
    }

    /** Records a request that is an operator's action only for some callers, such as the rollback of another token's transaction. */
    static void recordAction(Context context, String step) {
        String query = context.queryString();
        String url = StringUtils.abbreviate(
                context.req().getRequestURI() + (query == null ? "" : "?" + query), MAX_URL_LENGTH);
        AuditLog log = of(context).log();
        log.add(log.entry(actor(context), step, "Requested " + context.method().name() + " " + url)
                .message(messageOf(context)));
        context.attribute(RECORDED_STEP, step);
    }

    static void recordDownload(Context context, UUID message, long bytes) {
        AuditLog log = of(context).log();
        of(context)
                .recorder()
                .addUnlessRepeated(
                        actor(context),
                        message,
                        log.entry(
                                        actor(context),
                                        "download",
                                        "Began to download the payload of message " + message + ".")
                                .message(message)
                                .counts(Map.of("bytes", bytes)));
    }

    private static AuditFilter of(Context context) {
        return requireNonNull(context.attribute(FILTER));
    }

    private void recordIfPrivileged(Context context) {
        context.attribute(FILTER, this);
        boolean isPrivileged = context.routeRoles().contains(RequiredPermission.OPERATE)
                || context.routeRoles().contains(RequiredPermission.ADMIN);
        // A backup has events of its own.
        if (isPrivileged
                && context.method().equals(HandlerType.POST)
                && !context.path().startsWith(BackupApi.PATH)) {
            String last = StringUtils.substringAfterLast(StringUtils.stripEnd(context.path(), "/"), "/");
            recordAction(context, STEPS.getOrDefault(last, last));
        }
    }

    private void recordOutcome(Context context) {
        String step = context.attribute(RECORDED_STEP);
        if (step != null && context.statusCode() >= 400) {
            recorder.failed(log.warning(
                            actor(context), step, "The request has failed with status " + context.statusCode() + ".")
                    .message(messageOf(context)));
        } else if (context.statusCode() == ErrorCode.FORBIDDEN.status()) {
            // An upload's path ends with a file's name.
            String route = context.req().getRequestURI().replaceFirst("^(/v1/inboxes/[^/]*).*", "$1");
            AuthFilter.callerIfKnown(context)
                    .ifPresent(caller -> recorder.denied(
                            actor(context, caller.token()),
                            context.method().name() + " " + StringUtils.abbreviate(route, 200)));
        }
    }

    private static @Nullable UUID messageOf(Context context) {
        Matcher path = MESSAGE_PATH.matcher(context.path());
        return path.matches() ? Requests.uuid(path.group(1)).orElse(null) : null;
    }
}
