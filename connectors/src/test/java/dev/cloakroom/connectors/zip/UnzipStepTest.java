package dev.cloakroom.connectors.zip;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.cloakroom.connectors.common.Programs;
import dev.cloakroom.connectors.common.Steps;
import dev.cloakroom.contracts.StepContract;
import dev.cloakroom.contracts.TestStepInput;
import dev.cloakroom.contracts.TestStepOutput;
import dev.cloakroom.contracts.TestStepOutput.Result;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StreamStep;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnzipStepTest extends StepContract {
    private static final byte[] CONTENT = Steps.bytes(600_000);

    @TempDir
    Path home;

    @Override
    protected StreamStep newStep() throws Exception {
        return new UnzipStep();
    }

    @Override
    protected byte[] sample() throws Exception {
        return zip(UTF_8, CONTENT, List.of("a"));
    }

    @Override
    protected byte[] expectedResult() throws Exception {
        return CONTENT;
    }

    @Override
    protected Optional<byte[]> rejectedSample() throws Exception {
        return Optional.of(CONTENT);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "zip -qr ../a.zip .",
                "zip -qr -0 ../a.zip .",
                "zip -qr -fz ../a.zip .",
                "zip -qr -Z bzip2 ../a.zip .",
                "zip -qr - . | cat > ../a.zip",
                "7zz a -tzip ../a.zip .",
                "7zz a -tzip -mm=Deflate64 ../a.zip .",
                "zip -qr ../b.zip .; cat /bin/true ../b.zip > ../a.zip"
            })
    void archivesOfRealProgramsAreRead(String command) throws Exception {
        Programs.require("zip", "7zz");
        Programs.run(
                home,
                "mkdir -p in/größe in/__MACOSX in/empty; cd in; seq 50000 > größe/ü.csv; touch none .DS_Store __MACOSX/._none; "
                        + command);

        List<Result> results = Steps.apply(new UnzipStep(), home.resolve("a.zip"));

        assertThat(results)
                .extracting(Result::name, Result::properties, Result::bytes)
                .containsExactlyInAnyOrder(
                        tuple(
                                "ü.csv",
                                Map.of("archive", "a.zip", "path", "größe/ü.csv"),
                                Files.readAllBytes(home.resolve("in/größe/ü.csv"))),
                        tuple("none", Map.of("archive", "a.zip", "path", "none"), new byte[0]));
    }

    @ParameterizedTest
    @CsvSource({
        "zip -q -P secret a.zip f, has a password",
        "7zz a -tzip -psecret -mem=AES256 a.zip f, has a password",
        "7zz a -tzip -mm=LZMA a.zip f, with LZMA",
        "ln -s f l; zip -qy a.zip l, symbolic link",
        "mkdir d; zip -q a.zip d, has no files",
        "7zz a -t7z a.zip f, not a complete ZIP"
    })
    void anArchiveThatCannotBeReadIsRefusedWithItsCause(String command, String cause) throws Exception {
        Programs.require("zip", "7zz");
        Programs.run(home, "seq 5000 > f; " + command);

        assertThatThrownBy(() -> Steps.apply(new UnzipStep(), home.resolve("a.zip")))
                .isInstanceOf(StepException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aNameFromWindowsIsDecodedAndLosesItsFolders() throws Exception {
        assertThat(Steps.apply(
                        new UnzipStep(), "a", zip(EntryPaths.DEFAULT_CHARSET, CONTENT, List.of("..\\..\\Größe.txt"))))
                .extracting(Result::name)
                .containsExactly("Größe.txt");
    }

    @Test
    void damageIsRefused() throws Exception {
        byte[] content = Steps.bytes(500);
        Steps.assertDamageIsNeverAccepted(new UnzipStep(), zip(UTF_8, content, List.of("a")), content);
    }

    @Test
    void anEntryThatOutgrowsItsDeclaredSizeIsStopped() throws Exception {
        byte[] archive = zip(UTF_8, new byte[5 << 20], List.of("a"));
        int directory = new String(archive, StandardCharsets.ISO_8859_1).lastIndexOf("PK\1\2");
        ByteBuffer.wrap(archive).order(ByteOrder.LITTLE_ENDIAN).putInt(directory + 24, 10);
        TestStepOutput output = new TestStepOutput();

        assertThatThrownBy(() -> new UnzipStep().apply(TestStepInput.of("a", archive), output))
                .hasMessageContaining("larger than the archive declares");
        assertThat(output.result()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"10001, at most 10000 files", "30001, at most 30000 entries"})
    void tooManyEntriesAreRefused(int count, String cause) throws Exception {
        byte[] archive = zip(
                UTF_8,
                new byte[0],
                IntStream.range(0, count).mapToObj(Integer::toString).toList());

        assertThatThrownBy(() -> Steps.apply(new UnzipStep(), "a", archive))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining(cause);
    }

    private static byte[] zip(Charset charset, byte[] content, List<String> names) throws IOException {
        ByteArrayOutputStream archive = new ByteArrayOutputStream();
        try (ZipOutputStream out = new ZipOutputStream(archive, charset)) {
            for (String name : names) {
                out.putNextEntry(new ZipEntry(name));
                out.write(content);
            }
        }
        return archive.toByteArray();
    }
}
