package dev.cloakroom.server.config;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** A mapping that has no unknown key. */
final class Section {
    private static final List<String> SECRET_KEYS = List.of("password", "secrets", "secretKey");

    private final Value whole;
    private final Map<String, Value> values;

    Section(Value whole, List<String> keys) {
        this.whole = whole;
        this.values = whole.entries();
        values.forEach((key, value) -> {
            if (keys.contains(key)) {
                return;
            }
            if (!key.matches("\\p{L}[\\p{L}\\d_.-]{0,39}")
                    || (value.isEmpty() && keys.stream().anyMatch(SECRET_KEYS::contains))) {
                // It may well be a value, and a secret one.
                throw whole.source()
                        .wrong(
                                value.line(),
                                "this is not a key. Put a space after a key's colon, and quotes around a value with a comma. The keys here are "
                                        + String.join(", ", keys));
            }
            throw value.wrong("is not a setting. "
                    + nearMiss(key, keys)
                            .map(near -> "Did you mean " + near + "? ")
                            .orElse("") + "The keys here are " + String.join(", ", keys));
        });
    }

    Optional<Value> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    Value require(String key) {
        return get(key).orElseThrow(() -> whole.wrong("needs the key " + key));
    }

    /** A mapping within this one. One that is left out is empty. */
    Value part(String key) {
        return get(key).orElse(new Value(whole.source(), key, whole.line(), null));
    }

    /** Refuses keys that the others make meaningless. */
    void refuse(String why, String... keys) {
        for (String key : keys) {
            if (values.containsKey(key)) {
                throw require(key).wrong(why);
            }
        }
    }

    /** The key that differs by a slip of the hand, if any. */
    private static Optional<String> nearMiss(String typed, List<String> keys) {
        ToIntFunction<String> distance = key -> LevenshteinDistance.getDefaultInstance()
                .apply(typed.toLowerCase(Locale.ROOT), key.toLowerCase(Locale.ROOT));
        return keys.stream()
                .min(Comparator.comparingInt(distance))
                .filter(key -> distance.applyAsInt(key) <= (Math.max(typed.length(), key.length()) + 2) / 3);
    }
}
