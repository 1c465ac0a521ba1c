package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.outlet.FolderUnavailableException;
import dev.cloakroom.spi.outlet.PendingFile;
import dev.cloakroom.sql.delivery.OutletFolderDao;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.staging.folder.MountTable;
import dev.cloakroom.staging.folder.OutletFolder;
import dev.cloakroom.staging.folder.TransactionalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Simulates mounting a share by moving its folder to the mount point, and listing that in a fake mount table. */
class OutletFolderTest {
    private final XaFixture rig = XaFixture.SHARED;
    private final List<OutletFolder> opened = new ArrayList<>();
    private Path home;
    private Path mountPoint;
    private Path out;
    private MountTable mounts;
    private QuotaManager quotaManager;

    @BeforeEach
    void create(@TempDir Path temporary) throws IOException {
        home = temporary.toRealPath();
        mountPoint = Files.createDirectory(home.resolve("the share"));
        out = mountPoint.resolve("out");
        mounts = new MountTable(home.resolve("fstab"), home.resolve("mounts"));
        Files.createDirectory(home.resolve("remote"));
        QuotaManager.Limit disk = new QuotaManager.Limit(null, new DiskSpace(home, DurableFiles.device(home)), 0);
        quotaManager = new QuotaManager(Map.of(), disk, Map::of, rig.catalog.quotas());
    }

    @AfterEach
    void cleanUp() {
        opened.forEach(OutletFolder::close);
        sql("TRUNCATE cloakroom.outlet_folder, cloakroom.unrecorded_outlet");
        sql("DELETE FROM cloakroom.node WHERE name IN ('a', 'b')");
    }

    @Test
    void waitsAfterARestartUntilTheShareIsMounted() throws IOException {
        mount("nfs4");
        start("a", out).verify();
        unmount();

        OutletFolder restarted = start("a", out);
        assertWaits(restarted, "it was on the nfs4 file system at " + mountPoint);
        assertThat(mountPoint).isEmptyDirectory();

        mount("nfs4");
        restarted.verify();
    }

    @Test
    void waitsWhenTheShareIsLostWhileTheNodeRuns() throws IOException {
        mount("nfs4");
        OutletFolder folder = start("a", mountPoint);
        folder.verify();

        unmount();

        assertWaits(folder, "does not seem to be mounted");
        assertThat(mountPoint).isEmptyDirectory();
    }

    /** This happens in a container if the host passes in the mount point while the share is not mounted. */
    @Test
    void waitsWhenAnotherKindOfFileSystemIsAtTheMountPoint() throws IOException {
        mount("cifs");
        start("a", out).verify();
        unmount();
        Files.writeString(mounts.active(), line("ext4"));

        assertWaits(start("a", out), "is now on the ext4 file system");
    }

    @Test
    void waitsAtTheVeryFirstStartForAShareThatFstabLists() throws IOException {
        Files.writeString(mounts.configured(), "# a comment\n/dev/sda2 none swap sw 0 0\n" + line("nfs"));
        OutletFolder folder = start("a", out);

        assertWaits(folder, "fstab lists " + mountPoint);
        assertThat(mountPoint).isEmptyDirectory();

        mount("nfs4");
        folder.verify();
        assertThat(out).isDirectory();
    }

    @Test
    void waitsAfterAnUpgradeIfAPreviouslyUsedFolderIsEmpty() throws IOException {
        new TransactionalFolder(home.resolve("remote/out"), rig.coordinator).create();
        sql("INSERT INTO cloakroom.unrecorded_outlet VALUES ('archive')");
        OutletFolder folder = start("a", out);

        assertWaits(folder, "has delivered before");

        mount("nfs4");
        folder.verify();
    }

    @Test
    void waitsWhileALinkLeadsIntoAShareThatIsNotMounted() throws IOException {
        Files.createDirectory(home.resolve("remote/out"));
        OutletFolder folder = start("a", Files.createSymbolicLink(home.resolve("link"), out));

        assertWaits(folder, "is missing");

        mount("nfs4");
        folder.verify();
    }

    @Test
    void aNewNodeUsesTheMountThatAnotherNodeRecorded() throws IOException {
        mount("nfs4");
        start("a", out).verify();
        unmount();

        assertWaits(start("b", out), "does not seem to be mounted");
    }

    @Test
    void aFolderThatWasEmptiedOrRecreatedStillWorks() throws IOException {
        mount("nfs4");
        OutletFolder folder = start("a", out);
        folder.verify();

        PathUtils.cleanDirectory(out);
        folder.verify();
        PathUtils.deleteDirectory(out);
        assertWaits(folder, "is missing");
        Files.createDirectory(out);
        folder.verify();
        PathUtils.deleteDirectory(out);
        start("a", out).verify();

        assertThat(out.resolve(".cloakroom/id")).isNotEmptyFile();
    }

    @Test
    void theOperatorCanAcceptAFolderThatHasMoved() throws Exception {
        mount("nfs4");
        start("a", out).verify();
        unmount();
        OutletFolder folder = start("a", out);
        String command = assertWaits(folder, "accept it with: ").replaceFirst(".*accept it with: ", "");

        assertThat(new ProcessBuilder("sh", "-c", command).start().waitFor()).isZero();

        folder.verify();
        assertThat(out.resolve(".cloakroom").toFile().list()).containsExactly("id");
        start("a", out).verify();
    }

    @Test
    void aNodeWaitsIfItsFolderIsNotThatOfTheOthers() throws IOException {
        OutletFolder first = start("a", out);
        first.verify();
        OutletFolder second = start("b", home.resolve("local"));

        assertWaits(second, "is not the one that node a delivers to");
        first.checkAndCleanUp();

        PathUtils.deleteDirectory(home.resolve("local"));
        Files.createSymbolicLink(home.resolve("local"), out);
        second.verify();
    }

    @Test
    void nodesAgreeAgainAfterTheirSharedFolderIsEmptied() throws IOException {
        OutletFolder first = start("a", out);
        OutletFolder second = start("b", out);
        first.verify();
        second.verify();

        PathUtils.cleanDirectory(out);
        assertWaits(second, "node a");

        first.checkAndCleanUp();
        second.verify();
    }

    @Test
    void nodesAgreeAgainOnceAllHaveTheOutletsNewPath() throws IOException {
        start("a", out).verify();
        start("b", out).verify();

        OutletFolder second = start("b", home.resolve("new"));
        assertWaits(second, "node a");

        start("a", home.resolve("new")).verify();
        second.verify();
    }

    @Test
    void aNewFileReservesSpaceOnTheNodesDiskUntilItIsClosedOrDiscarded() throws IOException {
        OutletFolder folder = start("a", out);
        folder.verify();
        long mostOfTheDisk = home.toFile().getUsableSpace() / 3 * 2;

        rig.commit(() -> {
            PendingFile first = folder.newFile(mostOfTheDisk);
            assertThatThrownBy(() -> folder.newFile(mostOfTheDisk)).hasMessageContaining("too little free space");
            assertThat(DurableFiles.list(out.resolve(".cloakroom"), "*.part")).hasSize(1);
            first.discard();

            folder.newFile(mostOfTheDisk).close();
            try (PendingFile last = folder.newFile(mostOfTheDisk)) {
                last.output().write('x');
                last.sync();
                assertThat(last.placeOver(RelativePath.of("last"))).isTrue();
            }
        });

        assertThat(out.resolve("last")).hasContent("x");
    }

    private OutletFolder start(String node, Path path) {
        String nodeInstanceId = "test-" + node;
        rig.catalog.nodes().join(nodeInstanceId, node);
        rig.catalog.nodes().recordOutlets(nodeInstanceId, List.of("archive"), null);
        OutletFolder folder = new OutletFolder(
                "archive",
                new TransactionalFolder(path, rig.coordinator),
                new OutletFolderDao(JdbiFactory.create(rig.plain), node, nodeInstanceId),
                mounts,
                quotaManager);
        opened.add(folder);
        return folder;
    }

    private static String assertWaits(OutletFolder folder, String reason) {
        return assertThatThrownBy(folder::verify)
                .isInstanceOf(FolderUnavailableException.class)
                .hasMessageContaining(reason)
                .actual()
                .getMessage();
    }

    private void mount(String type) throws IOException {
        Files.delete(mountPoint);
        Files.move(home.resolve("remote"), mountPoint);
        Files.writeString(mounts.active(), line(type));
    }

    private void unmount() throws IOException {
        Files.move(mountPoint, home.resolve("remote"));
        Files.createDirectory(mountPoint);
        Files.delete(mounts.active());
    }

    private String line(String type) {
        return "server:/export\t" + mountPoint.toString().replace(" ", "\\040") + " " + type + " rw 0 0\n";
    }

    private void sql(String statement) {
        JdbiFactory.create(rig.plain).useHandle(handle -> handle.execute(statement));
    }
}
