package dev.cloakroom.routes;

import dev.cloakroom.sql.Due;
import dev.cloakroom.sql.Parking;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Has next attempts come at their time. The broker holds those that are near. The catalog holds the others until they
 * are, so that memory does not grow with the number of deliveries that wait for a destination.
 */
public final class Schedule {
    private static final Duration NEAR = Duration.ofSeconds(10);
    private static final int PAGE = 100;

    private final Services services;
    private final Parking parking;

    public Schedule(Services services) {
        this.services = services;
        this.parking = services.catalog().parking();
    }

    /** Needs the thread's transaction, and returns what is to be published in it. */
    public List<Publication> add(Due due) {
        if (due.at() == null || due.at().isBefore(services.now().plus(NEAR))) {
            return List.of(Publication.of(due));
        }
        parking.park(due.turn().deliveryId());
        return List.of();
    }

    /** One round of the sweeper. */
    public void publishNear(Publisher publisher) {
        Instant until = services.now().plus(NEAR.dividedBy(2));
        for (boolean more = parking.anyDue(until); more; ) {
            more = services.coordinator().call(() -> {
                List<Due> page = parking.takeDue(until, services.now(), PAGE);
                publisher.publish(page.stream().map(Publication::of).toList());
                return page.size() == PAGE;
            });
        }
    }
}
