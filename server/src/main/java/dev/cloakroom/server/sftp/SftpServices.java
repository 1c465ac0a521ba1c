package dev.cloakroom.server.sftp;

import dev.cloakroom.routes.receive.FileUploadService;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.server.config.SftpSettings;
import dev.cloakroom.sql.upload.SenderFileDao;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What every SFTP connection uses.
 *
 * @param admission takes one of the node's upload slots, and returns the action that frees it
 */
public record SftpServices(
        SftpSettings settings,
        Supplier<Map<String, Inbox>> inboxes,
        FileUploadService uploads,
        SenderFileDao files,
        Supplier<Runnable> admission) {}
