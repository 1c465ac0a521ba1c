package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.testkit.LocalS3;
import jakarta.jms.XAJMSContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.jdbi.v3.core.Jdbi;

/**
 * An independent record of what senders were told and what receivers got. It does not rely on the node's API: it
 * compares the two records, and then inspects the node's folders, tables and broker directly.
 */
final class Ledger {
    /** The node configuration that the ledger expects. With {@code ifExists: rename}, a duplicate stays visible. */
    static final String YAML = """
            inboxes: { disk: { store: disk }, db: { store: db }, s3: { store: "${S3_STORE:-disk}" }, queued: {}, rows: {} }
            outlets:
              out: { type: folder, path: "${SHARED:-.}/out", ifExists: rename, retry: { delay: 200ms, maxDelay: 1s }, filter: "inbox IN ('disk', 'db', 's3')" }
              workers: { type: queue, fetchTimeout: 10s, ackTimeout: 10s, retry: { delay: 200ms, maxDelay: 1s }, filter: "inbox = 'queued'" }
              table: { type: table, table: ledger, createWith: "%s", format: tsv, columns: [name, number],
                       retry: { delay: 200ms, maxDelay: 1s }, filter: "inbox = 'rows'" }
            """.formatted(PackagedProduct.CHECKOUT.resolve("e2e/src/test/resources/ledger.sql"));

    private final NodeProcess node;
    private final Callable<Jdbi> database;
    private final Supplier<ActiveMQConnectionFactory> broker;
    private Supplier<List<String>> bucket = List::of;
    private final AtomicInteger serial = new AtomicInteger();
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();

    /** The result that the sender of an upload got. */
    enum UploadResult {
        UNKNOWN,
        ACCEPTED,
        REFUSED
    }

    /** One payload. Its bytes are derived from its name. */
    static final class Entry {
        final String name;
        volatile UploadResult result = UploadResult.UNKNOWN;
        private final int size;
        private final boolean isRows;
        private int arrivals;
        private boolean damaged;

        private Entry(String name, int size, boolean isRows) {
            this.isRows = isRows;
            this.name = name;
            this.size = size;
        }

        private int rows() {
            return 1 + size / 100;
        }

        byte[] bytes() {
            if (isRows) {
                return IntStream.range(0, rows())
                        .mapToObj(row -> name + "\t" + row + "\n")
                        .collect(Collectors.joining())
                        .getBytes(UTF_8);
            }
            byte[] bytes = new byte[size];
            new SplittableRandom(name.hashCode()).nextBytes(bytes);
            return bytes;
        }

        Parcel parcel() {
            return Parcel.of(new ByteArrayInputStream(bytes())).name(name);
        }
    }

    Ledger(NodeProcess node, Callable<Jdbi> database, Supplier<ActiveMQConnectionFactory> broker) {
        this.node = node;
        this.database = database;
        this.broker = broker;
    }

    /** Creates the ledger for a node that has embedded servers and {@link NodeProcess#BROKER}. */
    static Ledger of(NodeProcess node) {
        return new Ledger(node, node::database, node::broker);
    }

    /**
     * Returns the store settings for a node whose inbox {@code s3} uses a bucket. The node shares its folders with
     * {@code first}.
     */
    static String stores(LocalS3 s3, NodeProcess node, NodeProcess first) {
        node.environment.putAll(Map.of("S3_STORE", "s3", "SHARED", first.home.toString()));
        return "stores: { disk: { type: folder, path: '%s' }, db: { type: postgres }, s3: %s }\n"
                .formatted(first.data("staging"), s3.yaml());
    }

    /** Adds encryption to every store in the settings. */
    static String encrypted(String stores, Path keyFile) {
        return stores.replace("type: ", "encryption: { keys: '" + keyFile + "' }, type: ");
    }

    Ledger withBucket(LocalS3 s3) {
        bucket = s3::keys;
        return this;
    }

    Entry newEntry(int size) {
        return newEntry("disk", size);
    }

    Entry newEntry(String inbox, int size) {
        Entry entry = new Entry("m" + serial.incrementAndGet(), size, inbox.equals("rows"));
        entries.put(entry.name, entry);
        return entry;
    }

    /** Uploads in one request, and records the result. Returns the HTTP status, or 0 if there was no response. */
    int put(String inbox, Entry entry) throws Exception {
        return put(node, inbox, entry);
    }

    int put(NodeProcess through, String inbox, Entry entry) throws Exception {
        try {
            int status = through.request("PUT", "/v1/inboxes/" + inbox + "/" + entry.name, entry.bytes())
                    .statusCode();
            entry.result = status == 201 ? UploadResult.ACCEPTED : UploadResult.REFUSED;
            return status;
        } catch (IOException e) {
            return 0;
        }
    }

    long count(UploadResult fate) {
        return entries.values().stream().filter(entry -> entry.result == fate).count();
    }

    /** Records a payload that a queue's consumer got. Duplicates are allowed here. */
    synchronized void recordConsumed(String name, byte[] bytes) {
        Entry entry = entries.get(name);
        entry.arrivals = 1;
        entry.damaged |= !Arrays.equals(bytes, entry.bytes());
    }

    /** Records and deletes the delivered files, as a receiving application would. */
    synchronized void collectDeliveredFiles() throws IOException {
        Path out = node.home.resolve("out");
        for (String file : PackagedProduct.fileNames(out)) {
            Entry entry = entries.get(file.replaceFirst("-.*", ""));
            entry.arrivals++;
            entry.damaged |= !Arrays.equals(Files.readAllBytes(out.resolve(file)), entry.bytes());
            Files.delete(out.resolve(file));
        }
    }

    /** Returns every fault. The result is final only when the senders have stopped and the node is idle. */
    synchronized List<String> faults() throws Exception {
        List<String> faults = new ArrayList<>(leftovers());
        collectDeliveredFiles();
        collectRows();
        for (Entry entry : entries.values()) {
            Map.of(
                            "lost",
                            entry.result == UploadResult.ACCEPTED && entry.arrivals == 0,
                            "delivered twice",
                            entry.arrivals > 1,
                            "damaged",
                            entry.damaged,
                            "delivered though rolled back",
                            entry.result == UploadResult.REFUSED && entry.arrivals > 0)
                    .forEach((kind, holds) -> {
                        if (holds) {
                            faults.add(kind + ": " + entry.name);
                        }
                    });
        }
        return faults;
    }

    void awaitNoFaults(Duration time) {
        await().atMost(time).untilAsserted(() -> assertThat(faults()).isEmpty());
    }

    private void collectRows() throws Exception {
        if (entries.values().stream().anyMatch(entry -> entry.isRows)) {
            database.call()
                    .useHandle(handle -> handle.select("""
                WITH taken AS (DELETE FROM public.ledger RETURNING *)
                SELECT name, count(*) / count(DISTINCT number) AS copies, count(DISTINCT number) AS rows FROM taken GROUP BY name""").mapToMap().forEach(load -> {
                        Entry entry = entries.get(load.get("name"));
                        entry.arrivals += ((Long) load.get("copies")).intValue();
                        entry.damaged |= (Long) load.get("rows") != entry.rows();
                    }));
        }
    }

    private List<String> leftovers() throws Exception {
        List<String> found = new ArrayList<>(database.call()
                .withHandle(handle -> handle.select("""
                SELECT 'in doubt: ' || gid FROM pg_prepared_xacts
                UNION ALL SELECT 'in doubt: the decision ' || id FROM cloakroom.transaction_log
                UNION ALL SELECT 'orphaned: the record of ' || id || ', ' || state FROM cloakroom.payload
                UNION ALL SELECT DISTINCT 'orphaned: the rows of ' || payload FROM cloakroom.chunk""").mapTo(String.class).list()));
        PackagedProduct.fileNames(node.data("staging")).forEach(file -> found.add("orphaned: the file " + file));
        bucket.get().forEach(key -> found.add("orphaned: the object " + key));
        for (Path folder : List.of(node.data("staging"), node.home.resolve("out"))) {
            PackagedProduct.fileNames(folder.resolve(".cloakroom")).stream()
                    .filter(file -> !file.equals("id"))
                    .forEach(file -> found.add(
                            (file.matches(".*\\.(intent|name)") ? "in doubt: " : "orphaned: the file ") + file));
        }
        try (ActiveMQConnectionFactory connections = broker.get();
                XAJMSContext context = connections.createXAContext()) {
            Stream.of(context.getXAResource().recover(XAResource.TMSTARTRSCAN))
                    .forEach(xid -> found.add("in doubt: a branch on the broker"));
        }
        return found;
    }
}
