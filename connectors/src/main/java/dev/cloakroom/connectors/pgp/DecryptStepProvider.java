package dev.cloakroom.connectors.pgp;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.util.List;

/** Reads the settings of a step of type {@code pgp-decrypt}. */
public final class DecryptStepProvider implements StepProvider {
    @Override
    public String type() {
        return "pgp-decrypt";
    }

    @Override
    public List<String> keys() {
        return List.of("key", "passphrase", "signers");
    }

    @Override
    public StreamStep parse(ConfigSection settings) {
        ConfigValue key = settings.require("key");
        return new DecryptStep(
                KeyFiles.unlock(KeyFiles.read(key), key, settings),
                settings.get("signers").map(KeyFiles::read).orElse(List.of()));
    }
}
