package dev.cloakroom.bench;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;

/** Accesses a node's embedded database through {@code psql}, which is also the baseline for loads. */
record Psql(Path home) {
    String run(String sql) throws IOException, InterruptedException {
        return BenchSupport.run(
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

    Connection connect() throws IOException, SQLException {
        Properties service = new Properties();
        service.load(new StringReader(Files.readString(home.resolve("cloakroom-data/postgres/pg_service.conf"))));
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + service.getProperty("port") + "/postgres",
                service.getProperty("user"),
                service.getProperty("password"));
    }
}
