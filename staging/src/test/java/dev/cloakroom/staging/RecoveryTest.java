package dev.cloakroom.staging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.staging.folder.WorkFile;
import dev.cloakroom.xa.Recovery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecoveryTest {
    private final XaFixture rig = XaFixture.SHARED;
    private final Recovery recovery = rig.coordinator.recovery();

    @TempDir
    private Path home;

    @Test
    void aHungFolderKeepsItsBranchAndBlocksNoOtherFolder() throws Exception {
        TransactionalFolder hung = folderWithADecidedBranch("hung");
        TransactionalFolder healthy = folderWithADecidedBranch("healthy");
        Files.move(home.resolve("hung-away"), hung.root());

        try (HungFile unused = new HungFile(hung.root().resolve(".cloakroom/id"))) {
            Files.move(home.resolve("healthy-away"), healthy.root());
            scanUntilTheLogHas(1);
            TransactionalFolder added = folderWithADecidedBranch("added");
            Files.move(home.resolve("added-away"), added.root());
            scanUntilTheLogHas(1);

            assertThat(healthy.root().resolve("a.txt")).hasContent("healthy");
            assertThat(added.root().resolve("a.txt")).hasContent("added");
            assertThat(hung.root().resolve("a.txt")).doesNotExist();
        }

        scanUntilTheLogHas(0);
        assertThat(hung.root().resolve("a.txt")).hasContent("hung");
    }

    /** This test waits for the full timeout of a commit. */
    @Test
    @Tag("long")
    void aFolderThatHangsInACommitIsLeftToRecoveryAndFreesTheOtherBranches() throws Exception {
        TransactionalFolder folder = new TransactionalFolder(home, rig.coordinator);
        folder.create();
        AtomicReference<HungFile> hung = new AtomicReference<>();
        CompletableFuture<Void> commit = CompletableFuture.runAsync(() -> rig.commit(() -> {
            place(folder, "text");
            XaPhaseHook.enlist("prepare", () -> hung.set(new HungFile(home.resolve(".cloakroom/id"))));
            JdbiFactory.create(rig.enlisted)
                    .useHandle(handle -> handle.execute("INSERT INTO cloakroom.pause VALUES ('hung')"));
        }));

        try {
            assertThat(commit).succeedsWithin(Duration.ofSeconds(90));
            assertThat(rig.count("cloakroom.pause WHERE outlet = 'hung'")).isOne();
            assertThat(rig.count("cloakroom.transaction_log")).isOne();
        } finally {
            hung.get().close();
        }

        scanUntilTheLogHas(0);
        assertThat(home.resolve("a.txt")).hasContent("text");
    }

    @Test
    void aRetiredFolderStaysUntilItsBranchIsSettled() throws IOException {
        TransactionalFolder folder = folderWithADecidedBranch("out");

        folder.close();
        recovery.scan();
        recovery.scan();
        assertThat(recovery.problems())
                .anyMatch(problem -> problem.contains(folder.root().toString()) && problem.contains("is missing"))
                .noneMatch(problem -> problem.contains("Exception"));

        Files.move(home.resolve("out-away"), folder.root());
        scanUntilTheLogHas(0);
        assertThat(folder.root().resolve("a.txt")).hasContent("out");
    }

    @Test
    void aRetiredLoginIsNotRetried() {
        AtomicInteger logins = new AtomicInteger();
        Recovery.Registration registration = recovery.register("a database", () -> {
            logins.incrementAndGet();
            throw new IOException("The password is wrong");
        });
        recovery.scan();
        registration.retire();
        recovery.scan();
        int before = logins.get();

        recovery.scan();

        assertThat(logins).hasValue(before).hasPositiveValue();
    }

    /** The folder is moved away between prepare and commit. */
    private TransactionalFolder folderWithADecidedBranch(String name) throws IOException {
        TransactionalFolder folder = new TransactionalFolder(home.resolve(name), rig.coordinator);
        folder.create();
        recovery.scan();
        rig.commit(() -> {
            place(folder, name);
            XaPhaseHook.enlist("prepare", () -> Files.move(folder.root(), home.resolve(name + "-away")));
        });
        return folder;
    }

    private static void place(TransactionalFolder folder, String text) throws IOException {
        try (WorkFile file = folder.newFile()) {
            file.output().write(text.getBytes(UTF_8));
            file.sync();
            assertThat(file.placeIfFree(RelativePath.of("a.txt"), RelativePath.of("b.txt")))
                    .isTrue();
        }
    }

    private void scanUntilTheLogHas(int decisions) {
        await().atMost(Duration.ofSeconds(60)).until(() -> {
            recovery.scan();
            return rig.count("cloakroom.transaction_log") == decisions;
        });
    }
}
