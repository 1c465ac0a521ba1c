package org.example.plugin;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** Adds the step type {@code unix-lines}, which changes each CR LF to LF, and rejects a file that is not text. */
public final class UnixLinesProvider implements StepProvider {
    @Override
    public String type() {
        return "unix-lines";
    }

    @Override
    public List<String> keys() {
        return List.of();
    }

    @Override
    public StreamStep parse(ConfigSection settings) {
        return UnixLinesProvider::convert;
    }

    static void convert(StepInput input, StepOutput output) throws IOException, StepException {
        InputStream in = new BufferedInputStream(input.bytes());
        OutputStream out = new BufferedOutputStream(output.bytes());
        for (int current = in.read(); current >= 0; ) {
            if (current == 0) {
                throw new StepException("It has a NUL byte, so it is not text in UTF-8");
            }
            int next = in.read();
            if (current != '\r' || next != '\n') {
                out.write(current);
            }
            current = next;
        }
        out.flush();
    }
}
