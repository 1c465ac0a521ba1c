package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Terms;

/** Takes in what comes in one go: a request's body, a form, a dropped file, or a message from a Camel consumer. */
public final class Receiver {
    private final ReceiveRoute route;
    private final Services services;

    public Receiver(ReceiveRoute route, Services services) {
        this.route = route;
        this.services = services;
    }

    /**
     * Returns once the consignment is safe.
     *
     * @throws ProblemException if it is refused or fails; its drafts are then deleted, and its key is free
     */
    public Receipt receive(Inbox inbox, Terms terms, Consignment consignment) {
        inbox.requireAllows(terms);
        try (OneGo reception = new OneGo(services, inbox, terms, consignment)) {
            route.run(reception, "The upload failed");
            return reception.receipt();
        }
    }

    /** Frees a key that no sender can give. The purge of history leaves those alone. */
    void forget(Inbox inbox, String key) {
        services.catalog().uploads().forget(inbox.name(), key);
    }
}
