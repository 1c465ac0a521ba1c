package dev.cloakroom.connectors.validate;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.nio.file.Path;
import java.util.List;

/** Reads the settings of a step of type {@code validate}. */
public final class ValidateStepProvider implements StepProvider {
    @Override
    public String type() {
        return "validate";
    }

    @Override
    public List<String> keys() {
        return List.of("xsd");
    }

    @Override
    public StreamStep parse(ConfigSection settings) {
        ConfigValue xsd = settings.require("xsd");
        List<Path> files =
                xsd.asListOrSingle().stream().map(ConfigValue::asInputFile).toList();
        try {
            return new ValidateStep(SchemaFiles.compile(files));
        } catch (IllegalArgumentException e) {
            throw xsd.error(String.valueOf(e.getMessage()));
        }
    }
}
