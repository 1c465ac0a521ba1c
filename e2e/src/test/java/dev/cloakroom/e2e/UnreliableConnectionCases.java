package dev.cloakroom.e2e;

import static dev.cloakroom.e2e.WhenASenderUploadsIT.node;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.testkit.FaultyProxy;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Uploads through a connection that fails, and commands that are interrupted. */
abstract class UnreliableConnectionCases {
    private FaultyProxy link;

    @BeforeEach
    void connect() throws IOException {
        link = new FaultyProxy(node.port);
    }

    @AfterEach
    void disconnect() throws IOException {
        link.close();
    }

    @Test
    void aSendSurvivesLostConnectionsAndAKill() throws Exception {
        assertThat(resentFraction(200L << 20, 150L << 20, 3)).isLessThan(0.25);
    }

    @Test
    @Tag("long")
    void aSendOfThreeGiBResendsLittle() throws Exception {
        assertThat(resentFraction(3L << 30, 2_300L << 20, 8)).isLessThan(0.05);
    }

    @ParameterizedTest
    @CsvSource({
        "default, 1000, 201 Created",
        "db, 20000000, 204 No Content(?!.*Upload-Expires)",
        "default, 16777216, 204 No Content"
    })
    void aLostResponseCreatesNoSecondMessage(String inbox, int size, String lostResponse) throws Exception {
        byte[] bytes = PackagedProduct.bytes(size);
        List<Exception> retries = new CopyOnWriteArrayList<>();
        AtomicLong progress = new AtomicLong();
        link.dropsResponse = Pattern.compile(lostResponse, Pattern.DOTALL).asPredicate();
        link.disconnectAt.add(3_000_000L);

        Message message = Cloakroom.at(link.url())
                .send(
                        inbox,
                        Parcel.of(new ByteArrayInputStream(bytes))
                                .name("lost-" + size)
                                .onSetback(retries::add)
                                .onProgress(progress::set));

        assertThat(retries).hasSizeGreaterThanOrEqualTo(size == 1_000 ? 1 : 2);
        assertThat(progress).hasValue(size);
        assertThat(node.messagesNamed("lost-" + size))
                .extracting(Message::id)
                .containsExactly(node.awaitSettled(message).id());
        assertThat(node.data("out/lost-" + size)).hasBinaryContent(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--inbox=default", "--atomic"})
    void repeatingAnInterruptedCommandResumesItsUploads(String option) throws Exception {
        String first = "first" + option;
        String second = "second" + option;
        node.shell("head -c 20000000 /dev/urandom >" + first + "; head -c 60000000 /dev/urandom >" + second)
                .ok();
        String[] send = {"send", "--url", link.url().toString(), option, first, second};
        link.holdAt = 70_000_000;
        Process interrupted = node.spawn("send", send);
        await().until(() -> link.bytesSent.get() > link.holdAt);
        interrupted.destroyForcibly().waitFor();
        link.holdAt = Long.MAX_VALUE;

        List<String> ids = node.run(send).ok().lines().toList();
        assertThat(link.bytesSent.get()).isLessThan(90_000_000);
        assertThat(Stream.concat(node.messagesNamed(first).stream(), node.messagesNamed(second).stream())
                        .map(message -> message.id().toString()))
                .containsExactlyElementsOf(ids);
        node.awaitEmptyStores();
        assertThat(Files.mismatch(node.home.resolve(second), node.data("out/" + second)))
                .isEqualTo(-1);

        assertThat(node.run(send).ok().lines()).hasSize(2).doesNotContainAnyElementsOf(ids);
    }

    @Test
    void aKeyIsAcceptedAgainOnlyForTheSameBytes() throws Exception {
        Path file = Files.write(node.home.resolve("keyed"), PackagedProduct.bytes(3_000_000));
        String id = node.run("send", "--key", "größe 1", "keyed").ok();

        assertThat(node.run("send", "--key", "größe 1", "keyed").ok()).isEqualTo(id);
        assertThat(node.shell("curl -fsS -T keyed -H 'Idempotency-Key: größe 1' $CLOAKROOM_URL/v1/inboxes/default/")
                        .ok())
                .contains(id.strip());
        Files.write(file, new byte[3_000_000]);
        assertThat(node.run("send", "--key", "größe 1", "keyed").err()).contains("had other content");
        assertThat(node.messagesNamed("keyed")).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"600000, true", "600000, false", "3000000, true", "3000000, false"})
    void anInterruptedUploadOfOtherBytesIsNotContinued(int size, boolean isFile) throws Exception {
        String name = "mixed-" + size + isFile;
        TusUpload.create(
                        node,
                        "default",
                        "Cloakroom-Resume",
                        "true",
                        "Idempotency-Key",
                        name,
                        isFile ? "Upload-Length" : "Upload-Defer-Length",
                        isFile ? "" + size : "1")
                .append(new byte[size], 0, 300_000);
        Path file = Files.write(node.home.resolve(name), PackagedProduct.bytes(size));
        Parcel parcel =
                isFile ? Parcel.of(file) : Parcel.of(Files.newInputStream(file)).name(name);

        assertThatThrownBy(() -> Cloakroom.at(link.url()).send("default", parcel.key(name)))
                .hasMessageContaining("do not match the payload");
        assertThat(node.client.status().stores().get("disk").payloads()).isZero();
    }

    @Test
    void anAtomicSendTakesOverTheKeysOfAnInterruptedOne() throws Exception {
        node.shell("echo small >small; head -c 20000000 /dev/urandom >edited").ok();
        String[] send = {"send", "--url", link.url().toString(), "--atomic", "--key", "over", "small", "edited"};
        link.holdAt = 10_000_000;
        Process interrupted = node.spawn("send", send);
        await().until(() -> link.bytesSent.get() > link.holdAt);
        interrupted.destroyForcibly().waitFor();
        link.holdAt = Long.MAX_VALUE;
        Files.writeString(node.home.resolve("edited"), "shorter");

        assertThat(node.run(send).ok()).hasLineCount(2);
        assertThat(node.messagesNamed("edited")).extracting(Message::size).containsExactly(7L);
    }

    /**
     * Sends a file, cuts its connection at one fixed and several random offsets, and kills the node halfway. Returns
     * the fraction of the file that was sent twice.
     */
    private double resentFraction(long size, long lateCut, int randomCuts) throws Exception {
        String name = "large-" + size;
        node.shell("head -c " + size + " /dev/urandom >" + name).ok();
        new Random(size).longs(randomCuts, 1, size).forEach(link.disconnectAt::add);
        link.disconnectAt.add(lateCut);
        link.holdAt = size / 2;
        Process send = node.spawn("send", "send", "--wait", "--url", link.url().toString(), name);
        try {
            await().atMost(Duration.ofMinutes(5)).until(() -> link.bytesSent.get() > link.holdAt);
            node.kill();
            link.holdAt = Long.MAX_VALUE;
            node.start();
            assertThat(send.waitFor(10, TimeUnit.MINUTES)).isTrue();
            assertThat(send.exitValue())
                    .as(Files.readString(node.home.resolve("send.err")))
                    .isZero();
        } finally {
            send.destroyForcibly();
        }
        assertThat(link.disconnectAt).isEmpty();
        assertThat(node.messagesNamed(name)).hasSize(1);
        assertThat(Files.mismatch(node.home.resolve(name), node.data("out/" + name)))
                .isEqualTo(-1);
        double fraction = (link.bytesSent.get() - size) / (double) size;
        System.out.printf("Of %d bytes, %.2f%% were sent again%n", size, 100 * fraction);
        return fraction;
    }
}
