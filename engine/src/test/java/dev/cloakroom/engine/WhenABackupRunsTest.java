package dev.cloakroom.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.engine.backup.BackupService;
import dev.cloakroom.journal.audit.Actor;
import dev.cloakroom.notifier.operator.CommandScope;
import dev.cloakroom.protocol.Message;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WhenABackupRunsTest {
    private static final Actor ADMIN = new Actor("admin", "127.0.0.1");

    private final BackupService backups = TestEngine.API.backups();

    @Test
    void itHoldsThePayloadsOfItsSnapshotUntilItHasBeenIdleForTooLong() throws Exception {
        TestEngine.route(List.of(TestEngine.inbox("backed-up")), List.of(), Map.of());
        Message before = TestEngine.message(TestEngine.send("backed-up", "before"));
        UUID backup = backups.begin(ADMIN).id();
        backups.writeCatalog(backup, OutputStream.nullOutputStream());
        UUID after = TestEngine.send("backed-up", "after");

        Stream.of(before.id(), after)
                .forEach(id -> TestEngine.API
                        .delivering()
                        .terminations()
                        .terminate(id, new CommandScope(null, null, null, false, "test"), null));
        TestEngine.TASKS.run("deletion from store db");
        assertThat(TestEngine.API.catalog().audits().isRecorded(after)).isFalse();
        for (int round = 0; round < 2; round++) {
            passTime(BackupService.IDLE_TIMEOUT.minusMinutes(1));
            assertThat(copy(backup, before)).isEqualTo("before");
        }

        passTime(BackupService.IDLE_TIMEOUT);
        assertThat(TestEngine.API.catalog().audits().isRecorded(before.id())).isFalse();
        assertThatThrownBy(() -> copy(backup, before)).hasMessageContaining("is not running");
    }

    @Test
    void itHasOnlyOneOwnerAndOneSnapshot() throws Exception {
        UUID backup = backups.begin(ADMIN).id();
        try {
            backups.requireOwner(backup, ADMIN);
            assertThatThrownBy(() -> backups.requireOwner(backup, new Actor("other", "127.0.0.1")))
                    .hasMessageContaining("another caller");
            backups.writeCatalog(backup, OutputStream.nullOutputStream());

            assertThatThrownBy(() -> backups.writeCatalog(backup, OutputStream.nullOutputStream()))
                    .hasMessageContaining("already been read");
        } finally {
            backups.end(backup, false, ADMIN);
        }
    }

    private static void passTime(Duration time) throws Exception {
        TestEngine.advance(time);
        TestEngine.TASKS.run("interrupted backups");
        TestEngine.TASKS.run("deletion from store db");
    }

    private String copy(UUID backup, Message message) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        backups.writePayload(backup, message.id(), message.size(), message.crc32c(), out);
        return out.toString(UTF_8);
    }
}
