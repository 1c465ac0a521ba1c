package dev.cloakroom.staging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.staging.folder.WorkFile;
import java.io.IOException;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.file.PathUtils;
import org.apache.lucene.tests.mockfile.FilterFileSystemProvider;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransactionalFolderTest {
    private static final RelativePath NAME = RelativePath.of("a.txt");
    private static final RelativePath FALLBACK = RelativePath.of("a-1.txt");

    private final XaFixture rig = XaFixture.SHARED;
    private Path root;
    private Path elsewhere;
    private TransactionalFolder folder;

    @BeforeEach
    void create(@TempDir Path home) throws IOException {
        root = home.resolve("out");
        elsewhere = home.resolve("unmounted");
        folder = new TransactionalFolder(root, rig.coordinator);
        folder.create();
    }

    @Test
    void showsAFileOnlyOnceItIsCommitted() throws IOException {
        rig.commit(() -> {
            place("new");
            assertThat(root.resolve("a.txt")).doesNotExist();
        });
        assertThat(root.resolve("a.txt")).hasContent("new");
        assertNoWorkIsLeft();
    }

    @Test
    void commitsSeveralFilesTogether() {
        rig.commit(() -> {
            place("one");
            place("two", RelativePath.of("b.txt"));
        });

        assertThat(root.resolve("a.txt")).hasContent("one");
        assertThat(root.resolve("b.txt")).hasContent("two");
        assertNoWorkIsLeft();
    }

    @Test
    void leavesNothingOfARollback() throws IOException {
        rig.rollBack(() -> place("new"));
        assertThat(root.resolve("a.txt")).doesNotExist();
        assertNoWorkIsLeft();
    }

    @Test
    void rollsBackIfAWorkFileIsRemovedBeforePrepare() {
        assertThatThrownBy(() -> rig.commit(() -> {
                    place("new");
                    Jdbi.create(rig.enlisted).useHandle(handle -> handle.execute("SELECT 1"));
                    for (String name : work()) {
                        if (name.endsWith(".part")) {
                            Files.delete(root.resolve(".cloakroom").resolve(name));
                        }
                    }
                }))
                .hasMessageContaining("rolled back");

        assertNoWorkIsLeft();
    }

    @Test
    void cleanUpThroughASecondPathKeepsAFileThatIsInUse() throws IOException {
        TransactionalFolder alias = new TransactionalFolder(Files.createSymbolicLink(elsewhere, root), rig.coordinator);

        rig.commit(() -> {
            try (WorkFile file = folder.newFile()) {
                file.output().write("new".getBytes(UTF_8));
                alias.deleteAbandonedFiles();
                file.sync();
                assertThat(file.placeIfFree(NAME, FALLBACK)).isTrue();
            }
        });

        assertThat(root.resolve("a.txt")).hasContent("new");
    }

    /**
     * The other node creates the file at the last moment: after any check for it, and before the call that creates it.
     */
    @Test
    void keepsTheIdentityThatAnotherNodeHasJustGivenTheFolder() throws IOException {
        Path id = Files.createDirectories(elsewhere.resolve(".cloakroom")).resolve("id");
        FilterFileSystemProvider racing = new FilterFileSystemProvider("racing://", root.getFileSystem()) {
            @Override
            public void move(Path source, Path target, CopyOption... options) throws IOException {
                Files.writeString(id, "theirs");
                super.move(source, target, StandardCopyOption.ATOMIC_MOVE);
            }

            @Override
            public void createLink(Path link, Path existing) throws IOException {
                Files.writeString(id, "theirs");
                super.createLink(link, existing);
            }
        };

        new TransactionalFolder(racing.wrapPath(elsewhere), rig.coordinator).ensureIdentity();

        assertThat(id).hasContent("theirs");
        assertThat(id.getParent().toFile().list()).containsExactly("id");
    }

    @Test
    void keepsAFileThatAnotherProgramCreatesAfterPrepare() {
        rig.commit(() -> {
            place("ours");
            XaPhaseHook.enlist("prepare", () -> Files.writeString(root.resolve("a.txt"), "theirs"));
        });
        assertThat(root.resolve("a.txt")).hasContent("theirs");
        assertThat(root.resolve("a-1.txt")).hasContent("ours");
    }

    @Test
    void finishesACommitWhenALostMountReturns() throws IOException {
        rig.commit(() -> {
            place("new");
            XaPhaseHook.enlist("prepare", () -> {
                Files.move(root, elsewhere);
                Files.createDirectory(root);
            });
        });
        folder.ensureIdentity();
        rig.coordinator.recovery().scan();
        rig.coordinator.recovery().scan();
        assertThat(rig.catalog.audits().describeInDoubt(Duration.ZERO, 9))
                .singleElement()
                .asString()
                .endsWith("folder "
                        + Files.readString(elsewhere.resolve(".cloakroom/id")).strip());

        PathUtils.deleteDirectory(root);
        Files.move(elsewhere, root);
        folder.deleteAbandonedFiles();
        rig.coordinator.recovery().scan();
        rig.coordinator.recovery().scan();
        assertThat(root.resolve("a.txt")).hasContent("new");
        assertThat(rig.count("cloakroom.transaction_log")).isZero();
        assertNoWorkIsLeft();
    }

    @Test
    void rollsBackWhenAStatementFailedUnnoticed() throws IOException {
        assertThatThrownBy(() -> rig.commit(() -> {
                    place("new");
                    assertThatThrownBy(
                                    () -> Jdbi.create(rig.enlisted).useHandle(handle -> handle.execute("SELECT 1 / 0")))
                            .hasMessageContaining("division by zero");
                }))
                .hasMessageContaining("rolled back");
        assertThat(root.resolve("a.txt")).doesNotExist();
        assertNoWorkIsLeft();
    }

    @Test
    void commitsBeforeTheCatalogWhicheverJoinedFirst() {
        AtomicLong rowsSeenByTheFirstBranch = new AtomicLong(-1);
        rig.commit(() -> {
            Jdbi.create(rig.enlisted)
                    .useHandle(handle -> handle.execute("INSERT INTO cloakroom.store VALUES ('order', '')"));
            XaPhaseHook.enlist(
                    "commit", () -> rowsSeenByTheFirstBranch.set(rig.count("cloakroom.store WHERE name = 'order'")));
        });
        assertThat(rowsSeenByTheFirstBranch).hasValue(0);
        assertThat(rig.count("cloakroom.store WHERE name = 'order'")).isOne();
    }

    @Test
    void deletesAnAbandonedFileButNotOneInUse() throws IOException {
        rig.commit(() -> {
            try (WorkFile file = folder.newFile()) {
                folder.deleteAbandonedFiles();
                file.sync();
                assertThat(work()).hasSize(2);
            }
        });
        folder.deleteAbandonedFiles();
        assertNoWorkIsLeft();
    }

    @Test
    void deletesOnlyTheFilesOfEndedNodeInstancesOfThisCatalog() throws Exception {
        rig.catalog.nodes().join("test-alive", "alive");
        for (String nodeInstanceId : List.of("test-alive", "test-over", "foreign-over")) {
            Files.createFile(root.resolve(".cloakroom/" + nodeInstanceId + ".1.part"));
        }
        folder.deleteAbandonedFiles();

        assertThat(work()).containsExactlyInAnyOrder("id", "test-alive.1.part", "foreign-over.1.part");
    }

    @Test
    void aNodeThatIsFencedAfterPrepareDecidesNothing() {
        try {
            assertThatThrownBy(() -> rig.commit(() -> {
                        place("late");
                        XaPhaseHook.enlist("prepare", () -> rig.catalog.nodes().leave(XaFixture.NODE_INSTANCE_ID.id()));
                    }))
                    .hasMessageContaining("rolled back");
        } finally {
            rig.catalog.nodes().join(XaFixture.NODE_INSTANCE_ID.id(), "test");
        }

        assertThat(root.resolve("a.txt")).doesNotExist();
        assertNoWorkIsLeft();
    }

    private void place(String text) throws IOException {
        place(text, NAME);
    }

    private void place(String text, RelativePath target) throws IOException {
        try (WorkFile file = folder.newFile()) {
            file.output().write(text.getBytes(UTF_8));
            file.sync();
            assertThat(file.placeIfFree(target, FALLBACK)).isTrue();
        }
    }

    private void assertNoWorkIsLeft() {
        assertThat(work()).containsExactly("id");
    }

    private String[] work() {
        return root.resolve(".cloakroom").toFile().list();
    }
}
