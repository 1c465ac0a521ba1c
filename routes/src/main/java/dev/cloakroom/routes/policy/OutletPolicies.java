package dev.cloakroom.routes.policy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.model.MessageMetadata;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The policies of the configured outlets, by outlet name.
 *
 * @param isOutdated whether the cluster has newer settings, which may route a message to more outlets
 */
public record OutletPolicies(Map<String, OutletPolicy> byName, boolean isOutdated) {
    public static final String OUTDATED_MESSAGE =
            "This node's settings are older than the cluster's, so it accepts no new messages. The node's log has the cause.";

    public OutletPolicies(Map<String, OutletPolicy> byName) {
        this(byName, false);
    }

    public Set<String> names() {
        return byName.keySet();
    }

    /** Returns empty for an outlet that has been removed. */
    public Optional<OutletPolicy> of(String outlet) {
        return Optional.ofNullable(byName.get(outlet));
    }

    /**
     * Returns the outlets whose filters match a message. Throws {@link ProblemException} if the settings are outdated.
     */
    public List<String> matching(MessageMetadata message) {
        if (isOutdated) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, OUTDATED_MESSAGE);
        }
        Map<String, Object> values = SelectorFields.of(message);
        return byName.entrySet().stream()
                .filter(outlet -> outlet.getValue().filter().matches(values))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Maps each consumer queue to the outlets that publish to it. */
    public Map<String, List<String>> consumerQueues() {
        Map<String, List<String>> queues = new LinkedHashMap<>();
        byName.forEach((outlet, policy) -> {
            if (policy.consumerQueue() != null) {
                queues.computeIfAbsent(policy.consumerQueue(), first -> new ArrayList<>())
                        .add(outlet);
            }
        });
        return queues;
    }

    /** Returns the name, or throws {@link ProblemException} if no such outlet is configured. */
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
