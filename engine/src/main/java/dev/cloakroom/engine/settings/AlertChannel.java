package dev.cloakroom.engine.settings;

import dev.cloakroom.sql.alert.AlertDao;
import java.io.IOException;

/** Sends alerts to one receiver, such as a webhook. */
public interface AlertChannel {
    /**
     * Returns when the receiver has accepted the event, and fails if that takes more than a few seconds.
     *
     * @throws IOException with a message that holds no secret
     */
    void send(AlertDao.AlertEvent event) throws IOException;
}
