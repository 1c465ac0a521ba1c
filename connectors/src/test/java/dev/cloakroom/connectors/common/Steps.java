package dev.cloakroom.connectors.common;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.contracts.TestStepInput;
import dev.cloakroom.contracts.TestStepOutput;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Runs a step in memory. */
public final class Steps {
    private Steps() {}

    public static List<TestStepOutput.Result> apply(StreamStep step, String name, byte[] bytes)
            throws IOException, StepException {
        TestStepOutput output = new TestStepOutput();
        step.apply(TestStepInput.of(name, bytes), output);
        return output.results();
    }

    public static List<TestStepOutput.Result> apply(StreamStep step, Path file) throws IOException, StepException {
        return apply(step, file.getFileName().toString(), Files.readAllBytes(file));
    }

    /** Returns incompressible bytes that depend only on the size. */
    public static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    /** Checks that a seeded sample of damaged and truncated files is either refused, or still gives the right bytes. */
    public static void assertDamageIsNeverAccepted(StreamStep step, byte[] file, byte[] expected) throws IOException {
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 300; i++) {
            int position = random.nextInt(file.length);
            byte[] damaged = i % 4 == 0 ? Arrays.copyOf(file, position) : file.clone();
            if (i % 4 != 0) {
                damaged[position] ^= (byte) (1 + random.nextInt(255));
            }
            try {
                assertThat(apply(step, "damaged", damaged))
                        .as("case %d", i)
                        .singleElement()
                        .extracting(TestStepOutput.Result::bytes)
                        .isEqualTo(expected);
            } catch (StepException e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(150);
    }
}
