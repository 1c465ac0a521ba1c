package dev.cloakroom.bench;

import java.io.IOException;
import java.nio.file.Path;

/** A node's embedded database, through the program that is the yardstick. */
record Psql(Path home) {
    String run(String sql) throws IOException, InterruptedException {
        return Programs.run(
                "env",
                "PGSERVICEFILE=" + home.resolve("cloakroom-data/postgres/pg_service.conf"),
                "psql",
                "service=cloakroom",
                "-qAtX",
                "-v",
                "ON_ERROR_STOP=1",
                "-c",
                sql);
    }
}
