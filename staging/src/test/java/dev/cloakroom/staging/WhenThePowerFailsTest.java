package dev.cloakroom.staging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.arjuna.ats.internal.jta.recovery.arjunacore.RecoveryXids;
import dev.cloakroom.contracts.Work;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.folder.FolderStore;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.staging.folder.WorkFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the folder store and the transactional folder under Narayana, on a {@link PowerCutFileSystem}. */
class WhenThePowerFailsTest {
    private static final XaFixture RIG = XaFixture.SHARED;
    private static final byte[] BYTES = "0123456789".getBytes(UTF_8);
    private static final int HALF = 5;

    private static PowerCutFileSystem disk;
    private static TransactionalFolder folder;

    enum Scenario {
        UPLOAD,
        RESUMED_UPLOAD,
        ABANDONED_UPLOAD,
        DELIVERY,
        HANDOVER;

        boolean delivers() {
            return this == DELIVERY || this == HANDOVER;
        }
    }

    @BeforeAll
    static void mount(@TempDir Path real) {
        disk = new PowerCutFileSystem(real);
        folder = new TransactionalFolder(disk.root().resolve("srv/folder"), RIG.coordinator);
    }

    @AfterEach
    void honourEverySync() {
        disk.ignoredSync = "";
    }

    @ParameterizedTest
    @EnumSource
    void guaranteesHoldAfterAPowerCutAtAnyPoint(Scenario work) throws Exception {
        assertThat(findViolation(work)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void guaranteesHoldWhicheverCallFails(Scenario work) throws Exception {
        AtomicBoolean reached = new AtomicBoolean(true);
        int failing = 0;
        for (; reached.getAndSet(false); failing++) {
            int chosen = failing;
            assertThat(new Run(work)
                            .findViolation((call, changes) -> call == chosen && !reached.getAndSet(true), false))
                    .as("after call %d has failed", chosen)
                    .isEmpty();
        }
        assertThat(failing).isGreaterThan(20);
    }

    @Test
    void omittingAnySyncViolatesAGuarantee() throws Exception {
        for (Scenario work : Scenario.values()) {
            new Run(work).findViolation((call, changes) -> false, false);
        }
        assertThat(disk.syncs).containsExactlyInAnyOrderElementsOf(syncsInTheSource());

        for (String sync : List.copyOf(disk.syncs)) {
            disk.ignoredSync = sync;
            assertThat(Stream.of(Scenario.values())
                            .anyMatch(work ->
                                    Uncheck.get(() -> findViolation(work)).isPresent()))
                    .as("a test fails without the sync at %s", sync)
                    .isTrue();
        }
    }

    /** Cuts the power before each change in turn, starting with the last, and returns the first violated guarantee. */
    private static Optional<String> findViolation(Scenario work) throws IOException {
        AtomicInteger changes = new AtomicInteger();
        Optional<String> violation =
                new Run(work).findViolation((call, isChange) -> isChange && changes.incrementAndGet() < 0, false);
        for (int cut = changes.get() - 1; cut >= 0 && violation.isEmpty(); cut--) {
            for (boolean entriesSurvive : List.of(false, true)) {
                AtomicInteger left = new AtomicInteger(cut);
                String where = " before change " + cut;
                Optional<String> found = new Run(work)
                        .findViolation((call, isChange) -> left.addAndGet(isChange ? -1 : 0) < 0, entriesSurvive);
                violation = violation.or(() -> found.map(what -> what + where));
            }
        }
        return violation;
    }

    private static List<String> syncsInTheSource() throws IOException {
        List<String> callSites = new ArrayList<>(linesMatching(sourceOf("spi", DurableFiles.class), "\\s+sync\\(.*"));
        String sync = ".*(\\.force|" + DurableFiles.class.getSimpleName() + "\\.sync)\\(.*";
        for (Path file :
                DurableFiles.list(sourceOf("staging", TransactionalFolder.class).getParent(), "*.java")) {
            callSites.addAll(linesMatching(file, sync));
        }
        return callSites;
    }

    private static Path sourceOf(String module, Class<?> type) {
        return Path.of("..", module, "src/main/java", type.getName().replace('.', '/') + ".java");
    }

    private static List<String> linesMatching(Path file, String regex) throws IOException {
        List<String> lines = Files.readAllLines(file);
        return IntStream.range(0, lines.size())
                .filter(line -> lines.get(line).matches(regex))
                .mapToObj(line -> file.getFileName() + ":" + (line + 1))
                .toList();
    }

    /**
     * One scenario on a fresh disk, and what it has acknowledged so far. A database row stands for its catalog record.
     */
    private static final class Run {
        private final Scenario work;
        private final UUID id = UUID.randomUUID();
        private String identity;
        private int safeBytes;
        private boolean accepted;
        private boolean deleting;
        private boolean deleted;

        Run(Scenario work) {
            this.work = work;
        }

        Optional<String> findViolation(BiPredicate<Integer, Boolean> failures, boolean entriesSurvive)
                throws IOException {
            disk.format();
            disk.failWhen(failures);
            Throwable unused = catchThrowable(this::perform);
            disk.losePower(entriesSurvive);
            try {
                return Optional.ofNullable(catchThrowable(this::recoverAndCheck))
                        .map(Throwable::toString);
            } finally {
                Jdbi.create(RIG.plain).useHandle(handle -> handle.execute("DELETE FROM cloakroom.transaction_log"));
            }
        }

        private void perform() throws IOException {
            folder.create();
            identity = folder.identity();
            if (work.delivers()) {
                commit(this::deliver);
                return;
            }
            PayloadStore store = new FolderStore(folder, 0);
            if (work != Scenario.UPLOAD) {
                try (PayloadStore.Draft draft = store.draft(id, 0)) {
                    draft.write(BYTES, 0, HALF);
                    draft.checkpoint().run();
                    safeBytes = HALF;
                }
            }
            if (work != Scenario.ABANDONED_UPLOAD) {
                try (PayloadStore.Draft draft = store.draft(id, safeBytes)) {
                    draft.write(BYTES, safeBytes, BYTES.length - safeBytes);
                    draft.finish(false);
                }
                commit(() -> store.enlist(id, BYTES.length));
            }
            if (work != Scenario.UPLOAD && RIG.count("cloakroom.transaction_log") == 0) {
                deleting = true;
                store.delete(List.of(id));
                deleted = true;
            }
        }

        private void deliver() throws IOException {
            Path staged = folder.root().resolveSibling("staged");
            Optional<WorkFile> link =
                    work == Scenario.HANDOVER ? folder.linkTo(Files.write(staged, BYTES)) : Optional.empty();
            try (WorkFile file = link.isPresent() ? link.get() : folder.newFile()) {
                if (link.isEmpty()) {
                    file.output().write(BYTES);
                }
                file.sync();
                assertThat(file.placeIfFree(RelativePath.of("day", "a b"), RelativePath.of("day", "second")))
                        .isTrue();
            }
        }

        private void commit(Work placement) {
            RIG.commit(() -> {
                placement.run();
                Jdbi.create(RIG.enlisted)
                        .useHandle(handle -> handle.execute("INSERT INTO cloakroom.pause VALUES (?)", id.toString()));
            });
            accepted = true;
        }

        private void recoverAndCheck() throws IOException {
            List<byte[]> arrivals = new ArrayList<>(takeDeliveries());
            folder.create();
            assertThat(folder.identity())
                    .isNotBlank()
                    .isEqualTo(Objects.requireNonNullElse(identity, folder.identity()));
            for (int scan = 0; scan < 3 && isUnsettled(); scan++) {
                RecoveryXids.setSafetyIntervalMillis(0);
                RIG.coordinator.recovery().scan();
                folder.deleteAbandonedFiles();
            }
            assertThat(isUnsettled()).as("work is left").isFalse();
            arrivals.addAll(takeDeliveries());

            boolean committed = RIG.count("cloakroom.pause WHERE outlet = '" + id + "'") == 1;
            assertThat(committed || !accepted)
                    .as("what was accepted is committed")
                    .isTrue();
            if (work.delivers()) {
                assertThat(arrivals)
                        .hasSize(committed ? 1 : 0)
                        .allSatisfy(bytes -> assertThat(bytes).isEqualTo(BYTES));
            } else {
                checkStore(new FolderStore(folder, 0), committed);
            }
        }

        private void checkStore(PayloadStore store, boolean committed) throws IOException {
            Path payload = folder.root().resolve(id.toString());
            if (deleted) {
                try (Stream<UUID> ids = store.ids()) {
                    assertThat(ids).isEmpty();
                }
            } else if (committed && !deleting) {
                assertThat(Files.readAllBytes(payload)).isEqualTo(BYTES);
            } else if (!deleting) {
                assertThat(Files.exists(payload)).isFalse();
                try (InputStream draft = safeBytes == 0 ? InputStream.nullInputStream() : store.open(id, 0)) {
                    assertThat(draft.readNBytes(safeBytes)).isEqualTo(Arrays.copyOf(BYTES, safeBytes));
                }
            }
        }

        private static boolean isUnsettled() throws IOException {
            return RIG.count("cloakroom.transaction_log") > 0
                    || !DurableFiles.list(folder.root().resolve(".cloakroom"), "*.{intent,name,part}")
                            .isEmpty();
        }

        /** Takes the delivered files, as the folder's reader may do before the node has restarted. */
        private static List<byte[]> takeDeliveries() throws IOException {
            Path day = folder.root().resolve("day");
            List<byte[]> taken = new ArrayList<>();
            for (Path file : Files.exists(day) ? DurableFiles.list(day, "*") : List.<Path>of()) {
                taken.add(Files.readAllBytes(file));
                Files.delete(file);
            }
            return taken;
        }
    }
}
