package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.AuditPage;
import dev.cloakroom.protocol.Erasure;
import dev.cloakroom.protocol.ErasureRequest;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.backup.BackupResult;
import dev.cloakroom.protocol.backup.RunningBackup;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Backs up a node, reads its audit log, and erases messages. Get one from {@link Cloakroom#admin}. */
public final class AdminClient {
    private final Transport transport;

    AdminClient(Transport transport) {
        this.transport = transport;
    }

    /**
     * Backs up the node, or its whole cluster, into a folder on this machine. It copies only the payloads that the folder lacks, and then
     * deletes those that the node no longer has. If it fails, the folder still has the previous backup.
     *
     * @param onStart gets the running backup before anything is copied, for use with {@link #cancelBackup}
     */
    public BackupResult backUp(Path folder, Consumer<RunningBackup> onStart) throws IOException {
        return new BackupRun(transport, folder).run(onStart);
    }

    /** Ends a running backup, so that the node can delete payloads again. If this fails, the node ends it after ten idle minutes. */
    public void cancelBackup(UUID id) {
        BackupRun.end(transport, id, "cancel");
    }

    /**
     * Returns one page of the audit log, oldest first.
     *
     * @param actor a token's or a person's name, or null for any
     * @param after the previous page's {@code next}, or null for the first page
     */
    public AuditPage audit(Instant since, @Nullable String actor, @Nullable String after) throws IOException {
        Map<String, String> parameters = new TreeMap<>(Map.of("since", since.toString(), "limit", "1000"));
        Optional.ofNullable(actor).ifPresent(name -> parameters.put("actor", name));
        Optional.ofNullable(after).ifPresent(cursor -> parameters.put("after", cursor));
        return transport.get("/v1/audit" + Transport.query(parameters), AuditPage.class);
    }

    /** Deletes the payloads of the matching messages, even if they are undelivered, and removes their details. This cannot be undone. */
    public Erasure erase(ErasureRequest request) throws IOException {
        return transport.read(
                transport.send(
                        "/v1/erasures",
                        Map.of("Content-Type", "application/json"),
                        HttpCall.CallBody.of(Json.write(request).getBytes(UTF_8)),
                        Transport.NO_LIMIT),
                Erasure.class);
    }
}
