package dev.cloakroom.connectors.gzip;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.connectors.common.FieldTemplate;
import dev.cloakroom.connectors.common.HeaderLimit;
import dev.cloakroom.connectors.common.StepResults;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** Decompresses all members of a gzip file. The JDK's own stream would silently ignore a damaged later member. */
final class GunzipStep implements StreamStep {
    @Override
    public void apply(StepInput input, StepOutput output) throws StepException {
        String name = requireNonNullElse(input.name(), "");
        StepResults.removeSuffix(input, output, ".gz");
        if (FieldTemplate.extension(name).equalsIgnoreCase(".tgz")) {
            output.setName(FieldTemplate.stem(name) + ".tar");
            output.setContentType("application/x-tar");
        }
        HeaderLimit limited = new HeaderLimit(input.bytes());
        InputStream compressed = new BufferedInputStream(limited);
        try {
            do {
                try (InputStream member = GzipCompressorInputStream.builder()
                        .setInputStream(CloseShieldInputStream.wrap(compressed))
                        .get()) {
                    InputStream content = new ProxyInputStream(member) {
                        @Override
                        protected void afterRead(int count) {
                            if (count > 0) {
                                limited.restart();
                            }
                        }
                    };
                    StepResults.copy(content, output.bytes(), StepResults.BlockListener.NONE);
                }
            } while (hasMember(compressed));
        } catch (IOException e) {
            throw new StepException(
                    "it is not a complete gzip file: "
                            + (e instanceof EOFException ? "it ends too early" : Failures.describe(e)),
                    e);
        }
    }

    /** Skips the zeros with which tapes and mainframes fill their last block. */
    private static boolean hasMember(InputStream compressed) throws IOException {
        int next;
        do {
            compressed.mark(1);
            next = compressed.read();
        } while (next == 0);
        compressed.reset();
        return next > 0;
    }
}
