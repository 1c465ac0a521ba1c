package dev.cloakroom.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The tests that every step must pass. Extend it, and supply the step and a sample. */
@Timeout(120)
public abstract class StepContract {
    protected abstract StreamStep newStep() throws Exception;

    /** Returns an input that the step accepts, and for which it writes at least one byte unless it only checks. */
    protected abstract byte[] sample() throws Exception;

    /** Returns the expected bytes of the sample's first result. They are empty for a step that only checks. */
    protected abstract byte[] expectedResult() throws Exception;

    /** Returns an input that the step rejects, or empty if it accepts any input. */
    protected abstract Optional<byte[]> rejectedSample() throws Exception;

    /** Adds the metadata to a sample. Override it if the step needs a certain name, content type or property. */
    protected StepInput input(InputStream bytes) {
        return TestStepInput.of("sample", "application/octet-stream", Map.of(), bytes);
    }

    /** Checks a result of the sample. Override it if correct results can differ, as encrypted ones do. */
    protected void assertResult(byte[] result) throws Exception {
        assertThat(result).isEqualTo(expectedResult());
    }

    @Test
    public void turnsTheSampleIntoItsExpectedResultEachTime() throws Exception {
        StreamStep step = newStep();
        assertWorks(step);
        assertWorks(step);
    }

    @Test
    public void failsIfItsInputFailsMidway() throws Exception {
        StreamStep step = newStep();
        byte[] sample = sample();
        IOException failure = new IOException("The input has failed");
        InputStream bytes = ContractSupport.streamWithEvent(sample, sample.length / 2, () -> {
            throw failure;
        });

        ContractSupport.assertFailsWith(failure, () -> step.apply(input(bytes), new TestStepOutput()));
        assertWorks(step);
    }

    @Test
    public void passesOnAFailureOfItsOutput() throws Exception {
        IOException failure = new IOException("The output has failed");
        assertPassesOn(failure, () -> {
            throw failure;
        });
    }

    /** The sender must learn that the result is too large, and not that its input is wrong. */
    @Test
    public void passesOnALimitOfItsOutput() throws Exception {
        ProblemException failure = new ProblemException(ErrorCode.TOO_LARGE, "The result is too large");
        assertPassesOn(failure, () -> {
            throw failure;
        });
    }

    @Test
    public void rejectsAnInvalidInput() throws Exception {
        Optional<byte[]> rejected = rejectedSample();
        assumeTrue(rejected.isPresent(), "The step accepts any input");
        StreamStep step = newStep();

        assertThatThrownBy(
                        () -> step.apply(input(new ByteArrayInputStream(rejected.orElseThrow())), new TestStepOutput()))
                .isInstanceOfAny(StepException.class, ProblemException.class);
        assertWorks(step);
    }

    @Test
    public void runsOnSeveralThreadsAtOnce() throws Exception {
        StreamStep step = newStep();
        byte[] sample = sample();
        ContractSupport.Event meeting = ContractSupport.barrierForAllThreads();
        Work run = () -> assertWorks(step, ContractSupport.streamWithEvent(sample, sample.length / 2, meeting));

        ContractSupport.runConcurrently(Collections.nCopies(ContractSupport.THREADS, run));
    }

    private void assertWorks(StreamStep step) throws Exception {
        assertWorks(step, new ByteArrayInputStream(sample()));
    }

    private void assertWorks(StreamStep step, InputStream sample) throws Exception {
        TestStepOutput output = new TestStepOutput();
        step.apply(input(sample), output);
        assertResult(output.result());
    }

    private void assertPassesOn(Exception failure, ContractSupport.Event onWrite) throws Exception {
        StreamStep step = newStep();
        assumeTrue(step.effect() != StreamStep.Effect.CHECKS, "The step writes nothing");
        OutputStream failing = new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                onWrite.happen();
            }
        };
        StepOutput output = new TestStepOutput() {
            @Override
            public OutputStream bytes() {
                return failing;
            }
        };

        ContractSupport.assertFailsWith(failure, () -> step.apply(input(new ByteArrayInputStream(sample())), output));
        assertWorks(step);
    }
}
