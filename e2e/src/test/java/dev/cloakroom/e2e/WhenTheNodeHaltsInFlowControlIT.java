package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The crash matrix for waiting deliveries. Two messages have the same key and the same name, and the outlet renames the later one. So
 * the files show the order, and any duplicate.
 */
@Tag("long")
class WhenTheNodeHaltsInFlowControlIT {
    private static NodeProcess node;

    private final String name = UUID.randomUUID().toString();

    @BeforeAll
    static void start() throws Exception {
        node = new NodeProcess("""
            outlets:
              out: { type: folder, path: out, ifExists: rename, filter: "TRUE", orderBy: name, rate: { deliveries: 50/s } }
              other: { type: folder, path: other, ifExists: rename, filter: "FALSE" }
            """);
        CrashPoint.install(node);
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "release after prepare database",
                "release after prepare broker",
                "release after log",
                "release after commit database",
                "release before forgetting",
                "send after prepare folder",
                "send after log",
                "send after commit folder",
                "send after commit database",
                "notifier after log",
                "notifier after commit database"
            })
    void bothMessagesArriveOnceAndInOrder(String point) throws Exception {
        node.client.pause("out");
        send("first");
        send("second");
        CrashPoint.arm(node, point);

        try {
            node.client.resume("out");
        } catch (IOException e) {
            // The node has halted before it could answer.
        }
        restart();

        node.awaitEmptyStores();
        assertThat(delivered("out")).containsExactly("first", "second");
    }

    @ParameterizedTest
    @CsvSource({
        "after prepare database, false, 40000",
        "after log, true, 40000",
        "after commit folder, true, 40000",
        "after commit database, true, 40000",
        // A small payload is inline, so the catalog is the only branch that has work.
        "after prepare database, false, 0",
        "after log, true, 0",
        "after commit database, true, 0"
    })
    void anUploadWithoutAPlaceholderIsDeliveredIfItWasDecided(String point, boolean isCommitted, int padding)
            throws Exception {
        String first = "first" + " ".repeat(padding);
        CrashPoint.arm(node, "receive " + point);

        assertThatThrownBy(() -> node.request("PUT", "/v1/inboxes/default/" + name, first.getBytes(UTF_8)))
                .isInstanceOf(IOException.class);
        restart();
        send("second");

        node.awaitEmptyStores();
        assertThat(delivered("out")).isEqualTo(isCommitted ? List.of(first, "second") : List.of("second"));
    }

    @ParameterizedTest
    @CsvSource({"after prepare broker, false", "after log, true", "after commit database, true"})
    void aRedirectedMessageReachesExactlyOneOfItsOutlets(String point, boolean isCommitted) throws Exception {
        node.client.pause("out");
        Message first = send("first");
        send("second");
        CrashPoint.arm(node, "redirect " + point);

        assertThatThrownBy(() -> node.client.redirect(first.id(), Selection.all(), "other"))
                .isInstanceOf(IOException.class);
        restart();
        node.client.resume("out");

        node.awaitEmptyStores();
        assertThat(delivered("other")).isEqualTo(isCommitted ? List.of("first") : List.of());
        assertThat(delivered("out")).isEqualTo(isCommitted ? List.of("second") : List.of("first", "second"));
    }

    private Message send(String text) throws IOException {
        return node.send("default", name, text.getBytes(UTF_8));
    }

    private static void restart() throws Exception {
        assertThat(node.awaitExit()).isEqualTo(CrashTrigger.STATUS);
        node.start();
    }

    /** Returns the contents of this test's files, beginning with the one that has kept its name. */
    private List<String> delivered(String folder) throws IOException {
        try (Stream<Path> files = Files.list(node.home.resolve(folder))) {
            return files.filter(file -> file.getFileName().toString().contains(name))
                    .sorted(Comparator.comparing(file -> file.toString().length()))
                    .map(file -> Uncheck.apply(Files::readString, file))
                    .toList();
        }
    }
}
