package dev.cloakroom.server.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.ResumableUploadService;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ListenAddress;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Rejects requests from other web pages, except uploads from the origins that an inbox lists. A node on loopback needs
 * no token, but any page in a browser on the same machine can reach it. Such a request has the page's {@code Origin}
 * or, with DNS rebinding, a foreign {@code Host}.
 *
 * @param publicUrl its host is accepted as well as loopback names. A node with tokens accepts any host
 */
public record CorsFilter(URI publicUrl, Supplier<Config> config, ResumableUploadService resumables) implements Api {
    private static final String EXPOSED_HEADERS =
            "Location, Retry-After, Tus-Resumable, Tus-Version, Tus-Extension, Tus-Max-Size,"
                    + " Tus-Checksum-Algorithm, Upload-Offset, Upload-Length, Upload-Defer-Length, Upload-Metadata, Upload-Concat,"
                    + " Upload-Expires, " + Headers.CRC32C;

    @Override
    public void addTo(RoutesConfig routes) {
        routes.before(this::checkHostAndOrigin);
    }

    static boolean isAllowedPreflight(Context context) {
        return context.method().equals(HandlerType.OPTIONS)
                && context.res().containsHeader("Access-Control-Allow-Methods");
    }

    /** Whether the request comes from the console, or from a client that is not a web page. */
    static boolean isSameOrigin(Context context) {
        String origin = context.header("Origin");
        return origin == null || origin.replaceFirst("^https?://", "").equalsIgnoreCase(context.header("Host"));
    }

    private void checkHostAndOrigin(Context context) {
        String host = context.req().getServerName().toLowerCase(Locale.ROOT);
        if (config.get().tokens().isEmpty()
                && !ListenAddress.isLoopback(host)
                && !host.equalsIgnoreCase(publicUrl.getHost())) {
            throw new ProblemException(
                    ErrorCode.FORBIDDEN,
                    "The node does not accept requests for the host " + Json.write(host)
                            + ". Use a loopback address, or set http.publicUrl.");
        }
        if (isSameOrigin(context)) {
            return;
        }
        String origin = requireNonNull(context.header("Origin"));
        if (targetInboxes(context)
                .noneMatch(inbox ->
                        inbox.origins().contains(origin) || inbox.origins().contains("*"))) {
            throw new ProblemException(
                    ErrorCode.FORBIDDEN,
                    "Pages of " + Json.write(origin)
                            + " may not do this. To allow uploads, add this origin to the inbox's origins.");
        }
        context.header("Access-Control-Allow-Origin", origin)
                .header("Vary", "Origin")
                .header("Access-Control-Expose-Headers", EXPOSED_HEADERS);
        if (context.header("Access-Control-Request-Method") != null) {
            context.header("Access-Control-Allow-Methods", "POST, PUT, HEAD, PATCH, DELETE, OPTIONS")
                    .header(
                            "Access-Control-Allow-Headers",
                            requireNonNullElse(context.header("Access-Control-Request-Headers"), ""))
                    .header("Access-Control-Max-Age", "600");
        }
    }

    /**
     * Returns the inboxes that the request may be for. An unknown upload matches every inbox, so that the page can read
     * the 404 and start again.
     */
    private Stream<Inbox> targetInboxes(Context context) {
        Map<String, Inbox> inboxes = config.get().routing().inboxes();
        String path = context.req().getRequestURI();
        if (path.startsWith(UploadHeaders.INBOXES)) {
            return Stream.ofNullable(inboxes.get(UploadHeaders.inboxName(context.req())));
        }
        Optional<UUID> upload = path.startsWith(TusApi.UPLOADS)
                ? Requests.uuid(path.substring(TusApi.UPLOADS.length()))
                : Optional.empty();
        return upload.stream()
                .flatMap(id -> resumables
                        .peek(id)
                        .map(found ->
                                Stream.ofNullable(inboxes.get(found.metadata().inbox())))
                        .orElseGet(inboxes.values()::stream));
    }
}
