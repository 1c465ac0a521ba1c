package dev.cloakroom.connectors.split;

import dev.cloakroom.connectors.common.ElementNames;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.util.List;

/** Reads the settings of a step of type {@code split}. */
public final class SplitStepProvider implements StepProvider {
    @Override
    public String type() {
        return "split";
    }

    @Override
    public List<String> keys() {
        return List.of("each");
    }

    @Override
    public StreamStep parse(ConfigSection settings) {
        return new SplitStep(settings.require("each").parse(ElementNames::parse));
    }
}
