package dev.cloakroom.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Measures what a million waiting deliveries over 100,000 keys cost: the heap, the time of {@code status}, and the rate of another outlet.
 * That rate is compared with a second node that has no backlog. Each node is frozen while the other is measured.
 */
public final class WaitingBenchmark {
    private static final String CONFIGURATION = """
        inboxes: { default: {}, limited: { store: db } }
        outlets:
          out: { type: folder, path: out, filter: "inbox = 'default'" }
          limited: { type: folder, path: limited, filter: "inbox = 'limited'", orderBy: name, rate: { deliveries: 1/m } }
        """;
    private static final int UPLOADED = 10_000;
    private static final int FILES_PER_FORM = 1_000;

    /** Adds the rows that 990,000 more uploads would, without their bytes. The node itself then finds the first delivery of each key. */
    private static final String FILL = """
        CREATE TEMPORARY TABLE filler AS
        SELECT CAST(lpad(to_hex(n), 32, '0') AS uuid) AS id, 'key-' || 10000 + n % 90000 AS name, now() + n * INTERVAL '1 microsecond' AS at
        FROM generate_series(10000, 999999) n;
        INSERT INTO cloakroom.payload (id, store, state, size) SELECT id, 'db', 'staged', 8 FROM filler;
        INSERT INTO cloakroom.message (id, inbox, name, size, crc32c, content_type, properties, batch, received_at, keep_millis)
        SELECT id, 'limited', name, 8, '00000000', 'text/xml', '{}', id, at, 0 FROM filler;
        INSERT INTO cloakroom.delivery (id, message, inbox, outlet, state, created_at, changed_at, waits, order_key, order_place)
        SELECT id, id, 'limited', 'limited', 'pending', at, at, TRUE,
               CAST(md5(name) AS uuid), nextval('cloakroom.delivery_order') FROM filler;
        INSERT INTO cloakroom.order_check (outlet, order_key) SELECT DISTINCT 'limited', CAST(md5(name) AS uuid) FROM filler""";

    private WaitingBenchmark() {}

    /** The argument is a folder with 5 GiB free. Run this from the root of the repository. */
    public static void main(String[] arguments) throws Exception {
        Path home = BenchSupport.createWorkFolder(arguments, "5 GiB");
        Path busyHome = Files.createDirectory(home.resolve("busy"));
        Path emptyHome = Files.createDirectory(home.resolve("empty"));
        try (BenchNode busy = BenchNode.start(busyHome, CONFIGURATION)) {
            Psql psql = new Psql(busyHome);
            System.out.println(
                    "| waiting deliveries | heap in use | `status` | the console's overview |\n| --- | --- | --- | --- |");
            upload(busy);
            measure(busy, psql);
            psql.run(FILL);
            measure(busy, psql);
            try (BenchNode empty = BenchNode.start(emptyHome, CONFIGURATION)) {
                SmallMessagesBenchmark without = new SmallMessagesBenchmark(empty, emptyHome);
                SmallMessagesBenchmark with = new SmallMessagesBenchmark(busy, busyHome);
                new InterleavedRun()
                        .add("no backlog", () -> rateAlone(without, busy))
                        .add("beside the backlog", () -> rateAlone(with, empty))
                        .run(5, 7)
                        .print("another outlet", "%.0f", "messages/s");
            }
        } finally {
            BenchSupport.run("rm", "-r", home.toString());
        }
    }

    private static void upload(BenchNode node) throws IOException, InterruptedException {
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        for (int first = 0; first < UPLOADED; first += FILES_PER_FORM) {
            String form = IntStream.range(first, first + FILES_PER_FORM)
                    .mapToObj(key -> "--b\r\nContent-Disposition: form-data; name=f; filename=key-" + key
                            + "\r\n\r\n<order/>\r\n")
                    .collect(Collectors.joining("", "", "--b--"));
            HttpRequest request = HttpRequest.newBuilder(node.url().resolve("/v1/inboxes/limited"))
                    .header("Content-Type", "multipart/form-data; boundary=b")
                    .POST(HttpRequest.BodyPublishers.ofString(form))
                    .build();
            if (http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() != 201) {
                throw new IOException("An upload was refused");
            }
        }
    }

    private static void measure(BenchNode node, Psql psql) throws IOException, InterruptedException {
        while (!psql.run("SELECT count(*) FROM cloakroom.order_check").equals("0")) {
            Thread.sleep(500);
        }
        psql.run("VACUUM ANALYZE");
        psql.run("CHECKPOINT");
        long status = node.medianMillis("/v1/status");
        long overview = node.medianMillis("/console/overview");
        System.out.printf(
                Locale.ROOT,
                "| %s | %.1f MiB | %d ms | %d ms |%n",
                requireNonNull(node.client().status().outlets().get("limited")).waiting(),
                node.liveHeapBytes() / 1048576.0,
                status,
                overview);
    }

    private static double rateAlone(SmallMessagesBenchmark measured, BenchNode other) throws Exception {
        BenchSupport.run("sh", "-c", "kill -STOP " + other.process().pid());
        try {
            return measured.deliveryRate();
        } finally {
            BenchSupport.run("sh", "-c", "kill -CONT " + other.process().pid());
            // The node that was measured still deletes its payloads.
            Thread.sleep(2_000);
        }
    }
}
