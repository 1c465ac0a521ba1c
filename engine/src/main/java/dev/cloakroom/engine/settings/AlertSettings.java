package dev.cloakroom.engine.settings;

import dev.cloakroom.routes.policy.Expectation;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Who is told of alerts, by name, and the files that inboxes expect. */
public record AlertSettings(Map<String, Receiver> receivers, List<Expectation> expectations) {
    public static final AlertSettings NONE = new AlertSettings(Map.of(), List.of());

    /** A channel, and the kinds of alert that are sent to it. */
    public record Receiver(Set<AlertKind> kinds, AlertChannel channel) {}

    public List<String> receiversOf(AlertKind kind) {
        return receivers.entrySet().stream()
                .filter(receiver -> receiver.getValue().kinds().contains(kind))
                .map(Map.Entry::getKey)
                .toList();
    }
}
