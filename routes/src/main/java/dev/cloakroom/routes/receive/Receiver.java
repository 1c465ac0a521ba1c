package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Terms;

/**
 * Receives uploads that are not resumable: a request body, a form, a watched file, or a message from a Camel source.
 */
public final class Receiver {
    private final ReceiveRoute route;
    private final Services services;

    public Receiver(ReceiveRoute route, Services services) {
        this.route = route;
        this.services = services;
    }

    /**
     * Returns when all files of the batch are on stable storage.
     *
     * @throws ProblemException if the upload is rejected or fails. Its drafts are then deleted, and its key is freed
     */
    public Receipt receive(Inbox inbox, Terms options, Consignment batch) {
        inbox.requireAllows(options);
        try (OneGo operation = new OneGo(services, inbox, options, batch)) {
            route.run(operation, "The upload failed");
            return operation.receipt();
        }
    }

    /** Frees an internal key, which no sender can use. The history purge does not delete such keys. */
    void forget(Inbox inbox, String key) {
        services.catalog().uploads().forget(inbox.name(), key);
    }
}
