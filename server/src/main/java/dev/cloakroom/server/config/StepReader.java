package dev.cloakroom.server.config;

import dev.cloakroom.engine.plugin.GuardedStep;
import dev.cloakroom.engine.plugin.PluginKind;
import dev.cloakroom.engine.plugin.Plugins;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.routes.step.ConfiguredStep;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.util.ArrayList;
import java.util.List;

/** Reads the steps of an inbox or an outlet. */
final class StepReader {
    private StepReader() {}

    /** The key {@code map} is short for a last step of that type. */
    static List<ConfiguredStep> ofInbox(YamlSection inbox, PluginSettingsReader plugins) {
        List<ConfiguredStep> steps = new ArrayList<>();
        inbox.getOrEmpty("steps").asList().forEach(value -> steps.add(read(value, plugins)));
        inbox.get("map").ifPresent(map -> {
            Plugins.Type<StreamStep> type = plugins.types(PluginKind.STEP).stream()
                    .filter(candidate -> candidate.name().equals("map"))
                    .findFirst()
                    .orElseThrow(() -> map.error("needs the step type map, which has not been loaded"));
            steps.add(new ConfiguredStep(
                    type.name(), new GuardedStep(type.name(), plugins.parse(type, map, List.of())), Selector.ALL));
        });
        return steps;
    }

    static List<ConfiguredStep> ofOutlet(YamlSection outlet, PluginSettingsReader plugins) {
        List<ConfiguredStep> steps = new ArrayList<>();
        for (YamlValue value : outlet.getOrEmpty("steps").asList()) {
            ConfiguredStep step = read(value, plugins);
            if (step.step().effect() == StreamStep.Effect.SPLITS) {
                throw value.error("makes several messages of one, so it can be only a step of an inbox");
            }
            steps.add(step);
        }
        return steps;
    }

    private static ConfiguredStep read(YamlValue value, PluginSettingsReader plugins) {
        PluginSettingsReader.Parsed<StreamStep> step = plugins.readOrUseFallback(
                PluginKind.STEP, value, List.of("type", "when"), error -> StepReader::failAsUnavailable);
        return new ConfiguredStep(
                step.type(),
                new GuardedStep(step.type(), step.definition()),
                step.settings()
                        .get("when")
                        .map(when -> when.parse(text -> new Selector(text, SelectorFields.FOR_FILTERS)))
                        .orElse(Selector.ALL));
    }

    /** Replaces a step whose plug-in is faulty. Senders keep their files, and the other inboxes keep running. */
    private static void failAsUnavailable(StepInput input, StepOutput output) {
        throw new ProblemException(
                ErrorCode.UNAVAILABLE,
                "A step cannot run, because its plug-in is faulty. The node's status has the cause.");
    }
}
