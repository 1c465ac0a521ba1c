package dev.cloakroom.routes.policy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.Facts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The outlets that are configured, by name. */
public record Policies(Map<String, Policy> byName) {
    public Set<String> names() {
        return byName.keySet();
    }

    /** Empty for an outlet that has been removed. */
    public Optional<Policy> of(String outlet) {
        return Optional.ofNullable(byName.get(outlet));
    }

    /** The outlets whose filters take a message. */
    public List<String> wanting(Facts message) {
        Map<String, Object> values = Identifiers.of(message);
        return byName.entrySet().stream()
                .filter(outlet -> outlet.getValue().filter().matches(values))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Refuses the name of an outlet that is not configured. */
    public String require(String outlet) {
        if (!byName.containsKey(outlet)) {
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "There is no outlet named " + Json.write(outlet) + ". The outlets are: "
                            + String.join(", ", names()) + ".");
        }
        return outlet;
    }
}
