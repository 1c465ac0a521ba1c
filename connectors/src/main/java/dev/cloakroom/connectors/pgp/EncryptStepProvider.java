package dev.cloakroom.connectors.pgp;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.util.List;
import org.bouncycastle.openpgp.api.OpenPGPCertificate;

/** Reads the settings of a step of type {@code pgp-encrypt}. An expired key fails only its deliveries, so that the node still starts. */
public final class EncryptStepProvider implements StepProvider {
    @Override
    public String type() {
        return "pgp-encrypt";
    }

    @Override
    public List<String> keys() {
        return List.of("recipients", "signWith", "passphrase", "armor");
    }

    @Override
    public StreamStep parse(ConfigSection settings) {
        if (settings.get("signWith").isEmpty()) {
            settings.forbid("is only for signWith", "passphrase");
        }
        return new EncryptStep(
                KeyFiles.read(settings.require("recipients")),
                settings.get("signWith").map(file -> signer(file, settings)).orElse(null),
                settings.get("armor").map(ConfigValue::asBoolean).orElse(false));
    }

    private static EncryptStep.Signer signer(ConfigValue file, ConfigSection settings) {
        List<OpenPGPCertificate> keys = KeyFiles.read(file);
        if (keys.size() > 1) {
            throw file.error("holds " + keys.size() + " keys, but needs only the one to sign with");
        }
        return new EncryptStep.Signer(keys.get(0), KeyFiles.unlock(keys, file, settings));
    }
}
