package org.example.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.contracts.StepContract;
import dev.cloakroom.spi.step.StreamStep;
import java.util.Optional;

class UnixLinesStepTest extends StepContract {
    @Override
    protected StreamStep newStep() {
        return UnixLinesProvider::convert;
    }

    @Override
    protected byte[] sample() {
        return "one\r\ntwo\rthree\n\r".getBytes(UTF_8);
    }

    @Override
    protected byte[] expectedResult() {
        return "one\ntwo\rthree\n\r".getBytes(UTF_8);
    }

    @Override
    protected Optional<byte[]> rejectedSample() {
        return Optional.of(new byte[] {'a', 0});
    }
}
