package dev.cloakroom.connectors.gzip;

import dev.cloakroom.connectors.common.StepResults;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;

/** Compresses a payload. The result has no name or time in its header, so each attempt writes the same bytes. */
final class GzipStep implements StreamStep {
    private static final int BUFFER_SIZE = 64 * 1024;

    @Override
    public void apply(StepInput input, StepOutput output) throws IOException, StepException {
        StepResults.addSuffix(input, output, ".gz", "application/gzip");
        try (OutputStream compressed = new GZIPOutputStream(output.bytes(), BUFFER_SIZE)) {
            StepResults.copy(input.bytes(), compressed, StepResults.BlockListener.NONE);
        }
    }
}
