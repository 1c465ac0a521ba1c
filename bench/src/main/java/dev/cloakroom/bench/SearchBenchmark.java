package dev.cloakroom.bench;

import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Measures searches by property among ten million messages, each of which has a unique order number and one of 1,000 customers. */
public final class SearchBenchmark {
    /** Inserts the rows directly, and builds the search index at once as the migration does. Uploading them would take hours. */
    private static final String FILL = """
        SET session_replication_role = replica;
        SET maintenance_work_mem = '1GB';
        INSERT INTO cloakroom.message (id, inbox, name, size, crc32c, content_type, properties, batch, received_at, keep_millis, emptied_at)
        SELECT id, 'default', 'order-' || n || '.xml', 4096, '00000000', 'text/xml',
               jsonb_build_object('order', 'A-' || n, 'customer', 'c' || n % 1000), id, at, 0, at
        FROM generate_series(1, 10000000) n, CAST(lpad(to_hex(n), 32, '0') AS uuid) id,
             LATERAL (SELECT date_trunc('second', now()) - (10000000 - n) * INTERVAL '100 milliseconds') t (at);
        INSERT INTO cloakroom.delivery (id, message, inbox, outlet, state, created_at, changed_at)
        SELECT id, id, inbox, 'out', 'delivered', received_at, received_at FROM cloakroom.message;
        ALTER TABLE cloakroom.message_term DROP CONSTRAINT message_term_pkey;
        INSERT INTO cloakroom.message_term SELECT term, received_at, id FROM cloakroom.message, cloakroom.search_terms(properties) term;
        ALTER TABLE cloakroom.message_term ADD PRIMARY KEY (term, received_at, message)""";

    private SearchBenchmark() {}

    /** The argument is a folder with 30 GiB free. Run this from the root of the repository. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path home = BenchSupport.createWorkFolder(arguments, "30 GiB");

        try (BenchNode node = BenchNode.start(home, "")) {
            Psql psql = new Psql(home);
            psql.run(FILL);
            psql.run("ANALYZE");
            System.out.println("| search | messages on the page | first request | median |\n| --- | --- | --- | --- |");
            for (Query query : List.of(
                    Query.all().property("order", "A-4711"),
                    Query.all().propertyValue("A-5000000"),
                    Query.all().property("customer", "c7"),
                    Query.all().property("customer", "c7").property("order", "A-1007"),
                    Query.all().property("customer", "c8").state(State.SUSPENDED),
                    Query.all().property("customer", "c9").outlet("out").state(State.DELIVERED),
                    Query.all().property("order", "none"))) {
                long start = System.nanoTime();
                int found = node.client().messages(query).items().size();
                System.out.printf(
                        Locale.ROOT,
                        "| `%s` | %d | %d ms | %d ms |%n",
                        query,
                        found,
                        (System.nanoTime() - start) / 1_000_000,
                        node.medianMillis("/v1/messages" + query));
            }
        } finally {
            BenchSupport.run("rm", "-r", home.toString());
        }
    }
}
