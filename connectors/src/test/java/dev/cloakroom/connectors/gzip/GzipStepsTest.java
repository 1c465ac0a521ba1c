package dev.cloakroom.connectors.gzip;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.connectors.common.Programs;
import dev.cloakroom.connectors.common.Steps;
import dev.cloakroom.contracts.StepContract;
import dev.cloakroom.contracts.TestStepOutput.Result;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StreamStep;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GzipStepsTest extends StepContract {
    private static final byte[] CONTENT = Steps.bytes(200_000);

    @TempDir
    Path home;

    @Override
    protected StreamStep newStep() throws Exception {
        return new GunzipStep();
    }

    @Override
    protected byte[] sample() throws Exception {
        return Steps.apply(new GzipStep(), "a", CONTENT).get(0).bytes();
    }

    @Override
    protected byte[] expectedResult() throws Exception {
        return CONTENT;
    }

    @Override
    protected Optional<byte[]> rejectedSample() throws Exception {
        return Optional.of(CONTENT);
    }

    @Test
    void allMembersThatGzipWroteAreRead() throws Exception {
        Programs.run(
                home, "echo one | gzip > a.csv.GZ; echo two | gzip -9 >> a.csv.GZ; head -c 400 /dev/zero >> a.csv.GZ");

        Result result = Steps.apply(new GunzipStep(), home.resolve("a.csv.GZ")).get(0);

        assertThat(result.name()).isEqualTo("a.csv");
        assertThat(result.bytes()).asString(UTF_8).isEqualTo("one\ntwo\n");
    }

    @Test
    void gzipReadsWhatIsWritten() throws Exception {
        Result result = Steps.apply(new GzipStep(), "a.bin", CONTENT).get(0);
        Files.write(home.resolve(result.name()), result.bytes());

        Programs.run(home, "gzip -d a.bin.gz");

        assertThat(home.resolve("a.bin")).hasBinaryContent(CONTENT);
    }

    @Test
    void damageAndTrailingDataAreRefused() throws Exception {
        byte[] content = Steps.bytes(500);
        byte[] file = Steps.apply(new GzipStep(), "a", content).get(0).bytes();

        Steps.assertDamageIsNeverAccepted(new GunzipStep(), file, content);
        assertThatThrownBy(() -> Steps.apply(new GunzipStep(), "a", ArrayUtils.addAll(file, content)))
                .isInstanceOf(StepException.class);
    }

    @Test
    void anEndlessNameIsRefused() {
        byte[] file = new byte[3 << 20];
        Arrays.fill(file, (byte) 'a');
        System.arraycopy(new byte[] {31, -117, 8, 8}, 0, file, 0, 4);

        assertThatThrownBy(() -> Steps.apply(new GunzipStep(), "a", file)).hasMessageContaining("headers have over");
    }
}
