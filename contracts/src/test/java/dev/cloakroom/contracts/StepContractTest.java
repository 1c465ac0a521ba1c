package dev.cloakroom.contracts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the contract on a correct step in memory, and shows that it detects each flaw of a broken one. */
class StepContractTest extends StepContract {
    enum Flaw {
        NONE,
        CHANGES_NOTHING,
        HIDES_INPUT_FAILURES,
        HIDES_OUTPUT_FAILURES,
        BLAMES_THE_INPUT_FOR_A_LIMIT,
        ACCEPTS_ANYTHING,
        SHARES_ITS_BUFFER
    }

    private Flaw flaw = Flaw.NONE;
    private final ByteArrayOutputStream sharedBuffer = new ByteArrayOutputStream();

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void detectsAFlaw(Flaw broken) {
        flaw = broken;
        Work test = switch (broken) {
            case NONE -> throw new IllegalArgumentException();
            case CHANGES_NOTHING -> this::turnsTheSampleIntoItsExpectedResultEachTime;
            case HIDES_INPUT_FAILURES -> this::failsIfItsInputFailsMidway;
            case HIDES_OUTPUT_FAILURES -> this::passesOnAFailureOfItsOutput;
            case BLAMES_THE_INPUT_FOR_A_LIMIT -> this::passesOnALimitOfItsOutput;
            case ACCEPTS_ANYTHING -> this::rejectsAnInvalidInput;
            case SHARES_ITS_BUFFER -> this::runsOnSeveralThreadsAtOnce;
        };
        assertThatThrownBy(test::run).isInstanceOf(AssertionError.class);
    }

    @Override
    protected StreamStep newStep() {
        return (input, output) -> write(toUpperCase(read(input)), output);
    }

    @Override
    protected byte[] sample() {
        return "some words".getBytes(UTF_8);
    }

    @Override
    protected byte[] expectedResult() {
        return "SOME WORDS".getBytes(UTF_8);
    }

    @Override
    protected Optional<byte[]> rejectedSample() {
        return Optional.of(new byte[] {0});
    }

    private String read(StepInput input) throws IOException {
        ByteArrayOutputStream buffer = flaw == Flaw.SHARES_ITS_BUFFER ? sharedBuffer : new ByteArrayOutputStream();
        buffer.reset();
        try {
            input.bytes().transferTo(buffer);
        } catch (IOException e) {
            if (flaw != Flaw.HIDES_INPUT_FAILURES) {
                throw e;
            }
        }
        return buffer.toString(UTF_8);
    }

    private String toUpperCase(String text) throws StepException {
        if (text.contains("\0") && flaw != Flaw.ACCEPTS_ANYTHING) {
            throw new StepException("It is not text.");
        }
        return flaw == Flaw.CHANGES_NOTHING ? text : text.toUpperCase(Locale.ROOT);
    }

    private void write(String text, StepOutput output) throws IOException, StepException {
        try {
            output.bytes().write(text.getBytes(UTF_8));
        } catch (IOException e) {
            if (flaw != Flaw.HIDES_OUTPUT_FAILURES) {
                throw e;
            }
        } catch (ProblemException e) {
            if (flaw == Flaw.BLAMES_THE_INPUT_FOR_A_LIMIT) {
                throw new StepException("It is not text.");
            }
            throw e;
        }
    }
}
