package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** It compiles the locale, and starts a PostgreSQL that can find it. */
@Tag("long")
class WhenADatabaseHasGermanMoneyIT {
    @Test
    void aDecimalPointIsNotReadAsAThousandsSeparator() throws Exception {
        PackagedProduct.requireProgram("localedef");
        try (NodeProcess node =
                new NodeProcess("outlets: { rows: { type: table, table: t, format: csv, header: true } }")) {
            node.shell("mkdir -m 755 locales; localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8")
                    .ok();
            node.environment.put("LOCPATH", node.home.resolve("locales").toString());
            node.start();
            node.database().useHandle(handle -> {
                handle.execute("CREATE TABLE public.t (amount money)");
                handle.execute("ALTER DATABASE postgres SET lc_monetary = 'de_DE.UTF-8'");
            });

            assertThat(node.outcome(node.send("default", "f", "amount\n1234.56\n\"-1.000,5 €\"\n".getBytes(UTF_8)))
                            .error())
                    .isNull();

            List<String> amounts = node.database()
                    .withHandle(handle -> handle.select("SELECT CAST(amount AS numeric) FROM public.t")
                            .mapTo(String.class)
                            .list());
            assertThat(amounts).containsExactly("1234.56", "-1000.50");
        }
    }
}
