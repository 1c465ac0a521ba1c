package dev.cloakroom.engine.settings;

import dev.cloakroom.notifier.rule.Rule;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.receive.Inbox;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The settings that can change while an engine runs. The maps keep their order.
 *
 * @param tokenQuotas the most staged bytes for each sender that has a limit
 */
public record Routing(
        Map<String, Inbox> inboxes,
        List<SourceSettings> sources,
        Map<String, OutletSettings> outlets,
        List<Rule> rules,
        Map<String, Long> tokenQuotas,
        AlertSettings alerts) {
    /** Maps each queue that consumers read to the names of the outlets that publish to it. */
    public Map<String, List<String>> consumerQueues() {
        return new OutletPolicies(policies()).consumerQueues();
    }

    /** Returns the name, or throws {@link ProblemException} if no such outlet is configured. */
    public String requireOutlet(String name) {
        return new OutletPolicies(policies()).require(name);
    }

    Map<String, OutletPolicy> policies() {
        Map<String, OutletPolicy> policies = new LinkedHashMap<>();
        outlets.forEach((name, outlet) -> policies.put(name, outlet.policy()));
        return policies;
    }
}
