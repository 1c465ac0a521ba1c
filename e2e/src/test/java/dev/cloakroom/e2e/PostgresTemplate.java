package dev.cloakroom.e2e;

import dev.cloakroom.postgres.EmbeddedPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/** The folder of a stopped, empty PostgreSQL. Copying it is much faster than running {@code initdb} for each node. */
final class PostgresTemplate {
    private static Path template;

    private PostgresTemplate() {}

    /** Creates the folder as a copy of the template, with the same owner and permissions. */
    static void copyTo(Path folder) throws Exception {
        Path parent = Files.createDirectories(folder.getParent());
        PackagedProduct.exec(parent, Map.of(), List.of("cp", "-Rp", template().toString(), folder.toString()))
                .ok();
    }

    private static synchronized Path template() throws Exception {
        if (template == null) {
            Path home = PackagedProduct.newHome();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(home.toFile())));
            EmbeddedPostgres.start(home.resolve("postgres"), System.getenv()).close();
            template = home.resolve("postgres");
        }
        return template;
    }
}
