package dev.cloakroom.sql.delivery;

import java.util.Set;
import org.jdbi.v3.core.Jdbi;

/**
 * Stores which outlets are paused. A change requires the current thread's transaction, and returns false if the outlet
 * was already in that state.
 */
public final class PauseDao {
    private final Jdbi direct;
    private final Jdbi transactional;

    public PauseDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    public boolean pause(String outlet) {
        return 1
                == transactional.withHandle(handle -> handle.execute(
                        "INSERT INTO cloakroom.pause (outlet) VALUES (?) ON CONFLICT DO NOTHING", outlet));
    }

    public boolean resume(String outlet) {
        return 1
                == transactional.withHandle(
                        handle -> handle.execute("DELETE FROM cloakroom.pause WHERE outlet = ?", outlet));
    }

    public Set<String> outlets() {
        return direct.withHandle(handle -> handle.createQuery("SELECT outlet FROM cloakroom.pause")
                .mapTo(String.class)
                .set());
    }
}
