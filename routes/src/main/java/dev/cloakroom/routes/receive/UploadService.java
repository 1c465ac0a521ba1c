package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.upload.UploadOptions;

/**
 * Receives uploads that are not resumable: a request body, a form, or a payload from a source.
 */
public final class UploadService {
    private final ReceiveRoute route;
    private final UploadRegistry registry;
    private final DraftWriterFactory writers;

    public UploadService(ReceiveRoute route, UploadRegistry registry, DraftWriterFactory writers) {
        this.route = route;
        this.registry = registry;
        this.writers = writers;
    }

    /**
     * Returns when all files of the batch are on stable storage.
     *
     * @throws ProblemException if the upload is rejected or fails. Its drafts are then deleted, and its key is freed
     */
    public UploadResult receive(Inbox inbox, UploadOptions options, UploadBatch batch) {
        inbox.requireAllowed(options);
        try (SingleRequestUpload operation = new SingleRequestUpload(registry, writers, inbox, options, batch)) {
            route.run(operation, "The upload failed");
            return operation.result();
        }
    }
}
