package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.upload.UploadOptions;

/**
 * Receives uploads that are not resumable: a request body, a form, a watched file, or a message from a Camel source.
 */
public final class UploadService {
    private final ReceiveRoute route;
    private final Services services;

    public UploadService(ReceiveRoute route, Services services) {
        this.route = route;
        this.services = services;
    }

    /**
     * Returns when all files of the batch are on stable storage.
     *
     * @throws ProblemException if the upload is rejected or fails. Its drafts are then deleted, and its key is freed
     */
    public UploadResult receive(Inbox inbox, UploadOptions options, UploadBatch batch) {
        inbox.requireAllowed(options);
        try (SingleRequestUpload operation = new SingleRequestUpload(services, inbox, options, batch)) {
            route.run(operation, "The upload failed");
            return operation.result();
        }
    }

    /** Frees an internal key, which no sender can use. The history purge does not delete such keys. */
    void forgetKey(Inbox inbox, String key) {
        services.catalog().uploads().freeKey(inbox.name(), key);
    }
}
