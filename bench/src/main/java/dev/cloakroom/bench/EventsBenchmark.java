package dev.cloakroom.bench;

import dev.cloakroom.client.EventQuery;
import dev.cloakroom.client.Journal;
import dev.cloakroom.client.LogEntry;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Event;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;

/**
 * Measures the journal: posting events compared with {@code psql \copy}, the latency of a tail, and reading one
 * message's history among 10 million events.
 */
public final class EventsBenchmark {
    private static final int POSTED = 200_000;
    private static final int ROUNDS = 3;
    private static final String TEXT = "Merged the day's invoices into the ledger, in batch ";

    private final BenchNode node;
    private final Journal journal;
    private final Psql psql;
    private final Path file;

    private EventsBenchmark(BenchNode node, Path home) {
        this.node = node;
        this.journal = node.client().journal();
        this.psql = new Psql(home);
        this.file = home.resolve("events.txt");
    }

    /** The argument is a folder with 6 GiB free. Run this from the root of the repository. */
    public static void main(String[] arguments) throws Exception {
        Path home = BenchSupport.createWorkFolder(arguments, "6 GiB");
        try (BenchNode node = BenchNode.start(home, "")) {
            EventsBenchmark bench = new EventsBenchmark(node, home);
            System.out.println("| what | result | baseline |\n| --- | --- | --- |");
            bench.posting();
            bench.history();
            bench.tail();
        } finally {
            BenchSupport.run("rm", "-r", home.toString());
        }
    }

    private void posting() throws Exception {
        List<LogEntry> entries = IntStream.range(0, POSTED)
                .mapToObj(i -> LogEntry.of(TEXT + i)
                        .topic("billing")
                        .from("db1", "nightly")
                        .count("inserted", i))
                .toList();
        String start = LocalDate.now(ZoneOffset.UTC) + "\t1\t" + Instant.now() + "\tbilling\tinfo\tdb1\tnightly\t";
        Files.write(
                file,
                IntStream.range(0, POSTED)
                        .mapToObj(i -> start + TEXT + i + "\t{\"inserted\": " + i + "}")
                        .toList());
        journal.log(entries);
        Measurements copied = new Measurements();
        Measurements posted = new Measurements();
        for (int round = 0; round < ROUNDS; round++) {
            psql.run("TRUNCATE cloakroom.event");
            copied.add(POSTED
                    / Measurements.seconds(() -> psql.run(
                            "\\copy cloakroom.event (day, place, time, topic, level, host, process, text, counts) FROM '"
                                    + file + "'")));
            psql.run("TRUNCATE cloakroom.event");
            posted.add(POSTED / Measurements.seconds(() -> journal.log(entries)));
        }
        System.out.println("| posting in batches, one client | " + posted.summary("%,.0f", "a second") + ", "
                + posted.ratioTo(copied) + " of the baseline | `psql \\copy`: " + copied.summary("%,.0f", "a second")
                + " |");
    }

    private void history() throws Exception {
        psql.run("""
                INSERT INTO cloakroom.event (day, place, time, topic, level, host, process, message_id, text)
                SELECT CAST(now() AT TIME ZONE 'UTC' AS date) + (n - 1) / 1250000, n / 100000, now(), 'filler', 'info', 'a', 'b',
                       CAST(lpad(to_hex((n - 1) / 5000 * 1000 + n % 1000), 32, '0') AS uuid), 'Step ' || n
                FROM generate_series(1, 10000000) n""");
        Measurements millis = new Measurements();
        Measurements bare = new Measurements();
        for (String id : psql.run(
                        "SELECT CAST(lpad(to_hex(n * 19739), 32, '0') AS uuid) FROM generate_series(1, 101) n")
                .lines()
                .toList()) {
            millis.add(1e3
                    * Measurements.seconds(() -> {
                        if (journal.history(UUID.fromString(id)).size() != 5) {
                            throw new IOException("A message's history is incomplete");
                        }
                    }));
            bare.add(1e3
                    * Measurements.seconds(
                            () -> node.client().messages(Query.all().limit(1))));
        }
        System.out.println("| a history of 5 among 10 million events | " + millis.summary("%.0f", "ms")
                + " | an empty `list`: " + bare.summary("%.0f", "ms") + " |");
    }

    private void tail() throws Exception {
        BlockingQueue<Event> shown = new LinkedBlockingQueue<>();
        UUID first = UUID.randomUUID();
        journal.log(LogEntry.of("Start").message(first));
        EventQuery later = EventQuery.all()
                .after(journal.events(EventQuery.all().message(first)).cursor());
        Thread reader = new Thread(() -> {
            try {
                journal.tail(later, event -> shown.add(event) && !event.text().equals("0"));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        reader.start();
        Measurements posting = new Measurements();
        Measurements showing = new Measurements();
        SplittableRandom random = new SplittableRandom(1);
        for (int left = 100; left >= 0; left--) {
            Thread.sleep(random.nextInt(100));
            LogEntry entry = LogEntry.of(Integer.toString(left));
            showing.add(1e3
                    * Measurements.seconds(() -> {
                        posting.add(1e3 * Measurements.seconds(() -> journal.log(entry)));
                        shown.take();
                    }));
        }
        System.out.println("| from posting one event to a tail | " + showing.summary("%.0f", "ms")
                + " | the post alone: " + posting.summary("%.0f", "ms") + " |");
    }
}
