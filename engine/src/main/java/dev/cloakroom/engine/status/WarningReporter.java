package dev.cloakroom.engine.status;

import dev.cloakroom.routes.task.NodeWarnings;
import dev.cloakroom.routes.task.TaskMonitor;
import dev.cloakroom.sql.cluster.NodeDao;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Shares this node's warnings through the catalog, so that {@code status} on any node shows every node's warnings. */
public final class WarningReporter {
    private final String node;
    private final String instanceId;
    private final NodeDao nodes;
    private final NodeWarnings warnings;
    private final TaskMonitor tasks;
    private final Set<String> taskKeys = new HashSet<>();
    private List<String> published = List.of();

    public WarningReporter(String node, String instanceId, NodeDao nodes, NodeWarnings warnings, TaskMonitor tasks) {
        this.node = node;
        this.instanceId = instanceId;
        this.nodes = nodes;
        this.warnings = warnings;
        this.tasks = tasks;
    }

    /** Writes this node's warnings to the catalog if they have changed. Only one thread may call it. */
    public void publish() {
        List<String> current = ofThisNode();
        if (!current.equals(published)) {
            nodes.setWarnings(instanceId, current);
            published = current;
        }
    }

    /** Returns the warnings of all nodes. If there are several nodes, each warning starts with its node's name. */
    public List<String> ofAllNodes() {
        Map<String, List<String>> byNode = new TreeMap<>(nodes.warnings());
        byNode.put(node, ofThisNode());
        List<String> all = new ArrayList<>();
        byNode.forEach((name, sentences) -> sentences.forEach(
                sentence -> all.add(byNode.size() > 1 ? "Node " + name + ": " + sentence : sentence)));
        return all;
    }

    /** Also raises a warning for each task that has stopped, and clears it when the task runs again. */
    private synchronized List<String> ofThisNode() {
        Set<String> recovered = new HashSet<>(taskKeys);
        taskKeys.clear();
        for (TaskMonitor.StoppedTask task : tasks.stopped()) {
            String key = "task " + task.name();
            warnings.raise(key, task.description());
            taskKeys.add(key);
            recovered.remove(key);
        }
        recovered.forEach(warnings::clear);
        return warnings.all();
    }
}
