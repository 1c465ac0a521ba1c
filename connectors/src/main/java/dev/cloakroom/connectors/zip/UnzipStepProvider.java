package dev.cloakroom.connectors.zip;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.util.List;

/** Adds the step type {@code unzip}. */
public final class UnzipStepProvider implements StepProvider {
    @Override
    public String type() {
        return "unzip";
    }

    @Override
    public List<String> keys() {
        return List.of();
    }

    @Override
    public StreamStep parse(ConfigSection settings) {
        return new UnzipStep();
    }
}
