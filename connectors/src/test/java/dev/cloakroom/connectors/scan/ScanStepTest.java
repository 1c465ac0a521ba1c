package dev.cloakroom.connectors.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.connectors.common.Programs;
import dev.cloakroom.connectors.common.Steps;
import dev.cloakroom.connectors.common.TestSettings;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StreamStep;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses a real clamd, with one signature of its own. */
class ScanStepTest {
    private static final String MARKER = "cloakroom-test-signature";

    @TempDir
    Path home;

    private Process clamd;

    @AfterEach
    void stop() throws InterruptedException {
        if (clamd != null) {
            clamd.destroyForcibly().waitFor();
        }
    }

    @Test
    void onlyAFileThatWasScannedWholeIsClean() throws Exception {
        StreamStep scan = start("AlertExceedsMax yes");

        assertThat(Steps.apply(scan, "clean", Steps.bytes(500_000))).hasSize(1);
        assertThat(Steps.apply(scan, "empty", new byte[0])).hasSize(1);
        assertThatThrownBy(() -> Steps.apply(scan, "infected", infected(500_000)))
                .isInstanceOf(StepException.class)
                .hasMessageContaining("found Test.Marker");
        assertFails(scan, infected(1_500_000), ErrorCode.TOO_LARGE, "MaxFileSize");
        assertFails(scan, infected(30_000_000), ErrorCode.TOO_LARGE, "size limit");
        stop();
        assertFails(scan, new byte[1], ErrorCode.UNAVAILABLE, "cannot be reached");
    }

    @Test
    void aClamdThatSkipsSilentlyIsNotTrusted() throws Exception {
        assertFails(start(""), infected(1_500_000), ErrorCode.UNAVAILABLE, "AlertExceedsMax");
    }

    private static void assertFails(StreamStep scan, byte[] file, ErrorCode code, String cause) {
        assertThatThrownBy(() -> Steps.apply(scan, "a", file))
                .hasMessageContaining(cause)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        e -> assertThat(e.problem().code()).isEqualTo(code.code()));
    }

    private static byte[] infected(int size) {
        byte[] bytes = Steps.bytes(size);
        System.arraycopy(MARKER.getBytes(UTF_8), 0, bytes, size - MARKER.length(), MARKER.length());
        return bytes;
    }

    private StreamStep start(String setting) throws Exception {
        Programs.require("clamd");
        int port = Programs.freePort();
        Files.writeString(
                home.resolve("test.ndb"), "Test.Marker:0:*:" + HexFormat.of().formatHex(MARKER.getBytes(UTF_8)) + "\n");
        Files.write(
                home.resolve("clamd.conf"),
                List.of(
                        "Foreground yes",
                        "TCPAddr 127.0.0.1",
                        "TCPSocket " + port,
                        "DatabaseDirectory " + home,
                        "TemporaryDirectory " + home,
                        "MaxFileSize 1M",
                        "StreamMaxLength 2M",
                        setting));
        clamd = Programs.start(home, "exec clamd -c clamd.conf > clamd.log");
        Programs.awaitPort(port);
        return new ScanStepProvider().parse(TestSettings.of(home, Map.of("clamd", "127.0.0.1:" + port)));
    }
}
