package dev.cloakroom.server.config;

import dev.cloakroom.spi.config.ConfigSection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** A YAML mapping in the configuration. Creating it checks that it has no unknown key. */
final class YamlSection implements ConfigSection {
    private static final List<String> SECRET_KEYS =
            List.of("password", "secret", "secrets", "secretKey", "clientSecret");

    private final YamlValue mapping;
    private final Map<String, YamlValue> values;

    YamlSection(YamlValue mapping, List<String> keys) {
        this.mapping = mapping;
        this.values = mapping.asMap();
        values.forEach((key, value) -> {
            if (keys.contains(key)) {
                return;
            }
            if (!key.matches("\\p{L}[\\p{L}\\d_.-]{0,39}")
                    || (value.isEmpty() && keys.stream().anyMatch(SECRET_KEYS::contains))) {
                // The text may be a misplaced value, and a secret one, so the error does not quote it.
                throw mapping.configFile()
                        .error(
                                value.line(),
                                "this is not a key. Put a space after a key's colon,"
                                        + " and quotes around a value with a comma. The keys here are "
                                        + String.join(", ", keys));
            }
            throw value.error("is not a setting. "
                    + closestKey(key, keys)
                            .map(closest -> "Did you mean " + closest + "? ")
                            .orElse("") + "The keys here are " + String.join(", ", keys));
        });
    }

    @Override
    public Optional<YamlValue> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    @Override
    public YamlValue require(String key) {
        return get(key).orElseThrow(() -> mapping.error("needs the key " + key));
    }

    @Override
    public YamlValue getOrEmpty(String key) {
        return get(key).orElse(mapping.missingChild(key));
    }

    /** Returns the valid key that the typed one is probably a misspelling of, if any. */
    private static Optional<String> closestKey(String typed, List<String> keys) {
        ToIntFunction<String> distance = key -> LevenshteinDistance.getDefaultInstance()
                .apply(typed.toLowerCase(Locale.ROOT), key.toLowerCase(Locale.ROOT));
        return keys.stream()
                .min(Comparator.comparingInt(distance))
                .filter(key -> distance.applyAsInt(key) <= (Math.max(typed.length(), key.length()) + 2) / 3);
    }
}
