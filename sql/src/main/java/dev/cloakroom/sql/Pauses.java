package dev.cloakroom.sql;

import java.util.Set;
import org.jdbi.v3.core.Jdbi;

/** The outlets that start no new attempt. Each change commits by itself, and is safe to repeat. */
public final class Pauses {
    private final Jdbi direct;

    Pauses(Jdbi direct) {
        this.direct = direct;
    }

    public void pause(String outlet) {
        direct.useHandle(handle ->
                handle.execute("INSERT INTO cloakroom.pause (outlet) VALUES (?) ON CONFLICT DO NOTHING", outlet));
    }

    public void resume(String outlet) {
        direct.useHandle(handle -> handle.execute("DELETE FROM cloakroom.pause WHERE outlet = ?", outlet));
    }

    public Set<String> outlets() {
        return direct.withHandle(handle -> handle.createQuery("SELECT outlet FROM cloakroom.pause")
                .mapTo(String.class)
                .set());
    }
}
