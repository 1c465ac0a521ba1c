package dev.cloakroom.bench;

import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Builds up a backlog at a paused outlet, and prints the heap usage and the response times of operator requests. */
public final class BacklogBenchmark {
    private static final int FILES_PER_FORM = 1_000;
    private static final int SENDERS = 5;

    private final BenchNode node;
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private BacklogBenchmark(BenchNode node) {
        this.node = node;
    }

    /** The argument is a folder with 3 GiB free. Run this from the root of the repository. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path home = BenchSupport.createWorkFolder(arguments, "3 GiB");
        try (BenchNode node = BenchNode.start(home, "inboxes: { default: { store: db } }")) {
            node.client().pause("out");
            BacklogBenchmark bench = new BacklogBenchmark(node);
            System.out.println(
                    "| messages | heap in use | `status` | `list` | slowest `list` with a criterion |\n| --- | --- | --- | --- | --- |");
            bench.add(10_000);
            bench.measure(10_000);
            bench.add(90_000);
            bench.measure(100_000);
        } finally {
            BenchSupport.run("rm", "-r", home.toString());
        }
    }

    private void add(int count) throws IOException, InterruptedException {
        String form = "--b\r\nContent-Disposition: form-data; name=f; filename=order.xml\r\n\r\n<order/>\r\n"
                        .repeat(FILES_PER_FORM)
                + "--b--";
        HttpRequest request = HttpRequest.newBuilder(node.url().resolve("/v1/inboxes/default"))
                .header("Content-Type", "multipart/form-data; boundary=b")
                .POST(HttpRequest.BodyPublishers.ofString(form))
                .build();
        for (int added = 0; added < count; added += SENDERS * FILES_PER_FORM) {
            List<CompletableFuture<HttpResponse<Void>>> responses = Stream.generate(
                            () -> http.sendAsync(request, HttpResponse.BodyHandlers.discarding()))
                    .limit(SENDERS)
                    .toList();
            if (responses.stream().anyMatch(response -> response.join().statusCode() != 201)) {
                throw new IOException("An upload was refused");
            }
        }
    }

    private void measure(int count) throws IOException, InterruptedException {
        String slowest = "";
        long maxMillis = 0;
        for (String criterion : List.of(
                "state=pending",
                "state=suspended",
                "state=delivered",
                "state=terminated",
                "state=held",
                "outlet=out",
                "inbox=default",
                "code=io-error",
                "name=other",
                "sender=other")) {
            long millis = node.medianMillis("/v1/messages?" + criterion);
            if (millis > maxMillis) {
                maxMillis = millis;
                slowest = criterion;
            }
        }
        System.out.printf(
                Locale.ROOT,
                "| %,d | %d MiB | %d ms | %d ms | %d ms (`%s`) |%n",
                count,
                node.liveHeapBytes() >> 20,
                node.medianMillis("/v1/status"),
                node.medianMillis("/v1/messages"),
                maxMillis,
                slowest);
    }
}
