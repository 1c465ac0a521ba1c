package dev.cloakroom.e2e;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/**
 * The ways to upload. Their cases share one node, because starting it takes longer than most of them. So each case must
 * use message names and keys that no other case uses.
 */
class WhenASenderUploadsIT {
    static NodeProcess node;
    static Path out;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started(NodeProcess.BROKER + """
                inboxes:
                  default: { store: disk, sha256: false }
                  disk: { store: disk, maxSize: 100MB, origins: [https://App.example/] }
                  db: { store: db }
                  small: { maxSize: 1000, sha256: false }
                  brief-disk: { store: disk, uploadExpiry: 2s }
                  brief-db: { store: db, uploadExpiry: 2s }
                  strict: { transactions: required, maxSize: 1MB }
                  held: { publish: false }
                  ordered: {}
                outlets:
                  out: { type: folder, path: cloakroom-data/out, ifExists: rename, filter: "inbox <> 'ordered'" }
                  ordered: { type: folder, path: ordered, ordered: true, retry: { attempts: 1 }, filter: "inbox = 'ordered'" }
                """);
        out = node.data("out");
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @AfterEach
    void nothingStaysStaged() {
        node.awaitEmptyStores();
    }

    @Nested
    class WithTus extends TusCases {}

    @Nested
    class WithKeysDigestsAndForms extends KeyDigestAndFormCases {}

    @Nested
    class InATransaction extends ClientTransactionCases {}

    @Nested
    @Tag("long")
    class OverAnUnreliableConnection extends UnreliableConnectionCases {}
}
