package dev.cloakroom.server.http;

import dev.cloakroom.engine.backup.BackupService;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.backup.RunningBackup;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.OutputStream;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** Serves the calls that make up a backup. */
public final class BackupApi implements Api {
    static final String PATH = "/v1/backups";
    static final int MAX_TRANSFERS = 4;

    private final BackupService backups;
    private final ConcurrencyLimit transfers = new ConcurrencyLimit(MAX_TRANSFERS, "backup requests");

    public BackupApi(BackupService backups) {
        this.backups = backups;
    }

    private interface Transfer {
        void writeTo(OutputStream out) throws Exception;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.post(PATH, this::begin, RequiredPermission.ADMIN);
        routes.get(PATH + "/{id}/catalog", this::catalog, RequiredPermission.ADMIN);
        routes.get(PATH + "/{id}/payloads/{payload}", this::payload, RequiredPermission.ADMIN);
        routes.post(PATH + "/{id}/finish", context -> end(context, true), RequiredPermission.ADMIN);
        routes.post(PATH + "/{id}/cancel", context -> end(context, false), RequiredPermission.ADMIN);
    }

    private void begin(Context context) throws InterruptedException {
        Requests.allowOnly(context, List.of());
        try (ConcurrencyLimit.Slot unused = transfers.acquire()) {
            RunningBackup backup = backups.begin(AuditFilter.actor(context));
            Requests.respond(context.status(HttpStatus.CREATED), backup);
        }
    }

    private void catalog(Context context) throws Exception {
        Requests.allowOnly(context, List.of());
        UUID backup = Requests.id(context);
        backups.requireOwner(backup, AuditFilter.actor(context));
        stream(context, "application/zip", out -> backups.writeCatalog(backup, out));
    }

    private void payload(Context context) throws Exception {
        Requests.allowOnly(context, List.of("size", "crc32c", "verifyOnly"));
        UUID backup = Requests.id(context);
        backups.requireOwner(backup, AuditFilter.actor(context));
        UUID payload = Requests.uuid(context.pathParam("payload"))
                .orElseThrow(() -> new ProblemException(ErrorCode.NOT_FOUND, "A payload's id is a UUID."));
        long size = Long.parseLong(listed(context, "size", "\\d{1,18}"));
        String crc32c = listed(context, "crc32c", "[0-9a-f]{8}");
        boolean verifyOnly = Requests.flag(context, "verifyOnly");
        stream(
                context,
                "application/octet-stream",
                out -> backups.writePayload(
                        backup, payload, size, crc32c, verifyOnly ? OutputStream.nullOutputStream() : out));
    }

    private static String listed(Context context, String parameter, String pattern) {
        return Requests.parameter(context, parameter, Function.identity())
                .filter(value -> value.matches(pattern))
                .orElseThrow(() -> Requests.badRequest(
                        "The parameter " + parameter + " must have the value from the backup's list of payloads."));
    }

    private void end(Context context, boolean isFinished) {
        Requests.allowOnly(context, List.of());
        backups.end(Requests.id(context), isFinished, AuditFilter.actor(context));
        context.status(HttpStatus.NO_CONTENT);
    }

    /** The response has no length, so a failure after its first bytes shows as a missing last chunk. */
    private void stream(Context context, String type, Transfer transfer) throws Exception {
        try (ConcurrencyLimit.Slot unused = transfers.acquire()) {
            context.contentType(type).header("Cache-Control", "no-store").header("X-Accel-Buffering", "no");
            transfer.writeTo(CloseShieldOutputStream.wrap(PayloadApi.accessCheckedOutput(context)));
        } catch (Exception e) {
            if (!context.res().isCommitted()) {
                context.res().reset();
            }
            throw e;
        }
    }
}
