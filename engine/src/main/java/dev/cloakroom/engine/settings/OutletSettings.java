package dev.cloakroom.engine.settings;

import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.step.ConfiguredStep;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.util.List;

/**
 * One outlet: which messages it takes and how it retries, and where it delivers them.
 *
 * @param type the name of its type, which the console shows
 * @param version a reload opens the outlet again only if this has changed
 */
public record OutletSettings(
        String type, OutletPolicy policy, OutletDefinition definition, List<ConfiguredStep> steps, Object version) {}
