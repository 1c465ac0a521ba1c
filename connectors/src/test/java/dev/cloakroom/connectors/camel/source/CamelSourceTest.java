package dev.cloakroom.connectors.camel.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.connectors.watch.FolderSourceDefinition;
import dev.cloakroom.connectors.watch.TestIngest;
import dev.cloakroom.connectors.watch.TestSourceContext;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.source.PayloadRejectedException;
import dev.cloakroom.spi.source.SourceProvider;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Camel sources on a local folder. Camel polls on its own thread, and the test moves the time. */
class CamelSourceTest {
    private static final Duration SETTLE = Duration.ofSeconds(10);

    private final TestIngest ingest = new TestIngest();
    private final TestSourceContext context = new TestSourceContext();
    private Closeable source = () -> {};

    @TempDir
    Path in;

    @AfterEach
    void stop() throws IOException {
        source.close();
    }

    @Test
    void aFileIsFetchedOnceItHasSettledAndItsOriginalIsWatched() throws Exception {
        start("");
        drop("unfinished.part", "");
        drop("a", "1");
        awaitPolls();
        assertThat(ingest.offered).isEmpty();

        settle();
        assertThat(ingest.messages).containsExactly("a=1");
        assertThat(in.toFile().list()).containsExactlyInAnyOrder(".cloakroom", "unfinished.part");
        assertThat(context.pauses).containsOnlyKeys("files in " + in, "kept and ignored files in " + in);

        Path kept = DurableFiles.list(in.resolve(".cloakroom/received"), "*").get(0);
        Files.writeString(kept.resolve("a"), "2", StandardOpenOption.APPEND);
        context.runTasks();
        context.runTasks();
        context.advance(SETTLE);
        context.runTasks();
        assertThat(ingest.messages).containsExactly("a=1", "a=12");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "&move=done"})
    void aFileThatIsReplacedWhileItIsReadIsNotDeleted(String options) throws Exception {
        ingest.beforeRead = payload -> {
            ingest.beforeRead = next -> {};
            drop("same", "newer");
        };
        start(options);
        drop("unfinished.part", "");
        drop("same", "old");
        settle();
        settle();

        assertThat(ingest.messages).containsExactly("same=old", "same=newer");
        assertThat(in.toFile().list())
                .containsExactlyInAnyOrder("unfinished.part", options.isEmpty() ? ".cloakroom" : "done");
    }

    @Test
    void aReplacementWithTheSameSizeAndTimeIsFoundByItsBytes() throws Exception {
        ingest.afterCommit = payload -> {
            ingest.afterCommit = next -> {};
            drop("same", "new");
        };
        start("&move=done");
        drop("same", "old");
        settle();

        assertThat(ingest.messages).containsExactly("same=old", "same=new");
        assertThat(in.resolve("done/same")).hasContent("new");
        assertThat(context.unfinishedRemovals).isEmpty();
    }

    @Test
    void withNoopEachVersionIsFetchedOnceAcrossRestarts() throws Exception {
        start("&noop=true");
        drop("a", "1");
        settle();
        source.close();
        start("&noop=true");
        settle();
        assertThat(ingest.messages).containsExactly("a=1");

        drop("a", "12");
        settle();
        assertThat(ingest.messages).containsExactly("a=1", "a=12");
        assertThat(in.resolve("a")).exists();
    }

    @Test
    void onlyARejectedFileGoesToMoveFailedAndClosingClearsTheWarning() throws Exception {
        ingest.beforeRead = payload -> {
            if ("large".equals(payload.name())) {
                throw new PayloadRejectedException("too-large: The limit is 1 byte.");
            }
            throw new ProblemException(ErrorCode.STORE_FULL, "The store is full.");
        };
        start("&moveFailed=failed");
        drop("large", "12");
        drop("small", "1");
        settle();

        assertThat(in.resolve("failed/large")).hasContent("12");
        assertThat(in.resolve("small")).exists();
        assertThat(context.raisedWarnings().values())
                .containsExactly("Inbox orders leaves \"small\" at its source. The store is full.");
        source.close();
        assertThat(context.raisedWarnings()).isEmpty();
    }

    @Test
    void closingWaitsForTheCurrentFile() throws Exception {
        FutureTask<List<String>> close = new FutureTask<>(() -> {
            source.close();
            return List.copyOf(ingest.messages);
        });
        Thread closer = new Thread(close);
        ingest.beforeRead = payload -> {
            closer.start();
            soon().until(() -> closer.getState() == Thread.State.TIMED_WAITING || close.isDone());
        };
        start("");
        drop("a", "1");
        awaitPolls();
        context.advance(SETTLE);

        assertThat(close.get(1, TimeUnit.MINUTES)).containsExactly("a=1");
        assertThat(in.resolve("a")).doesNotExist();
    }

    @Test
    void aFailureToStartShowsNoSecretAndLeavesNoTask() {
        CamelUri uri = new CamelUri("file:" + in + "?readLock=hunter2");
        CamelSourceDefinition definition = new CamelSourceDefinition(uri, in, Duration.ZERO, true);

        assertThatIOException()
                .isThrownBy(() -> definition.start(ingest, context))
                .withMessageContaining("xxxxxx")
                .withMessageNotContaining("hunter2")
                .withNoCause();
        assertThat(context.pauses).isEmpty();
    }

    @Test
    void aLocalFolderHasTheLocationOfAWatchOnIt() {
        assertThat(CamelSourceDefinition.of("file:" + in + "?delay=1").location())
                .isEqualTo(new FolderSourceDefinition(in, SETTLE).location());
    }

    @Test
    void preMoveIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CamelSourceDefinition.of("file:" + in + "?preMove=work"))
                .withMessageContaining("preMove");
    }

    @Test
    void bothSourceTypesAreRegistered() {
        assertThat(ServiceLoader.load(SourceProvider.class))
                .extracting(SourceProvider::type)
                .contains("watch", "from");
    }

    private void start(String options) throws IOException {
        source = CamelSourceDefinition.of("file:" + in + "?initialDelay=0&delay=10" + options)
                .start(ingest, context, context.ticker());
    }

    /** Adds or replaces a file. Its time is in the past, so that Camel's read lock does not wait. */
    private void drop(String name, String content) throws IOException {
        Path file = Files.writeString(in.resolve(name + ".tmp"), content);
        Files.setLastModifiedTime(file, FileTime.fromMillis(1_000));
        Files.move(file, in.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }

    private void settle() {
        awaitPolls();
        context.advance(SETTLE);
        awaitPolls();
    }

    /** Waits until a whole poll has begun and ended. */
    private void awaitPolls() {
        int before = context.camelPolls.get();
        soon().until(() -> context.camelPolls.get() >= before + 3);
    }

    private static ConditionFactory soon() {
        return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
    }
}
