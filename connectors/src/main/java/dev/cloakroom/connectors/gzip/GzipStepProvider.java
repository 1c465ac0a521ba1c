package dev.cloakroom.connectors.gzip;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.util.List;

/** Adds the step type {@code gzip}. */
public final class GzipStepProvider implements StepProvider {
    @Override
    public String type() {
        return "gzip";
    }

    @Override
    public List<String> keys() {
        return List.of();
    }

    @Override
    public StreamStep parse(ConfigSection settings) {
        return new GzipStep();
    }
}
