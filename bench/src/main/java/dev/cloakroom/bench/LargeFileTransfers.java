package dev.cloakroom.bench;

import dev.cloakroom.bench.ProcessorMeter.Sample;
import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * Transfers one large file through Cloakroom in several ways. Each returns its elapsed and processor time, and leaves the node's
 * stores empty.
 */
record LargeFileTransfers(BenchNode node, Path home, SampleFile sample) {
    private static final String YAML = """
            stores:
              disk: { type: folder, path: cloakroom-data/staging }
              db: { type: postgres }
              encrypted: { type: folder, path: encrypted, encryption: { keys: keys.json } }
            inboxes:
              hashed: {}
              encrypted: { sha256: false, store: encrypted }
              encrypted-hashed: { store: encrypted }
              staged: { sha256: false, publish: false }
              db: { sha256: false, publish: false, store: db }
              handed: { sha256: false }
              copied: { sha256: false }
              default: {}
            outlets:
              out: { type: folder, path: out, filter: "inbox IN ('handed', 'default')" }
              copies: { type: folder, path: out, handover: false, filter: "inbox NOT IN ('handed', 'default')" }
            """;

    /** An upload, which returns its message's id. */
    private interface Upload {
        String run() throws Exception;
    }

    /** Starts a node that has the inboxes and outlets of these transfers, and any further settings. */
    static BenchNode startNode(Path home, String moreYaml) throws IOException, InterruptedException {
        BenchSupport.run("./cloakroom", "keys", "new", home.resolve("keys.json").toString());
        return BenchNode.start(home, YAML + moreYaml);
    }

    Sample byCurl(String inbox) throws Exception {
        return staged(() -> put(inbox, "file").id().toString());
    }

    Sample byTus() throws Exception {
        return staged(() -> Curl.tus(sample, node.url() + "/v1/inboxes/staged"));
    }

    Sample bySend() throws Exception {
        return staged(() -> BenchSupport.run(
                "./cloakroom",
                "send",
                "--url",
                node.url().toString(),
                "--inbox",
                "staged",
                sample.file().toString()));
    }

    /** Uploads the sample {@code count} times in parallel. */
    Sample inParallel(int count) throws Exception {
        Sample result = node.meter()
                .measure(() -> BenchSupport.run(
                        "curl",
                        "-fsS",
                        "--no-progress-meter",
                        "-H",
                        "Expect:",
                        "--parallel",
                        "--parallel-immediate",
                        "--parallel-max",
                        Integer.toString(count),
                        "-T",
                        sample.file().toString(),
                        node.url() + "/v1/inboxes/staged/[1-" + count + "]"));
        List<Message> messages = node.client()
                .messages(Query.all().state(State.HELD).limit(1_000))
                .items();
        if (messages.size() != count) {
            throw new IOException("Not every upload is staged");
        }
        for (Message message : messages) {
            sample.check(node.client().payload(message));
            node.client().terminate(message.id(), Selection.all());
        }
        node.awaitEmptyStores();
        return result;
    }

    Sample toFolder(String inbox) throws Exception {
        Sample result = node.meter().measure(() -> node.awaitDelivery(put(inbox, "file")));
        sample.check(home.resolve("out/file"));
        node.awaitEmptyStores();
        return result;
    }

    Message put(String inbox, String name) throws IOException, InterruptedException {
        return Json.read(Curl.put(sample, node.url() + "/v1/inboxes/" + inbox + "/" + name), Message.class);
    }

    private Sample staged(Upload upload) throws Exception {
        StringBuilder printed = new StringBuilder();
        Sample result = node.meter().measure(() -> printed.append(upload.run()));
        UUID id = UUID.fromString(printed.toString());
        sample.check(node.client().payload(node.client().message(id)));
        node.client().terminate(id, Selection.all());
        node.awaitEmptyStores();
        return result;
    }
}
