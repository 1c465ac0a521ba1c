package dev.cloakroom.engine.status;

import dev.cloakroom.spi.BackgroundTask;
import dev.cloakroom.spi.Warnings;
import dev.cloakroom.xa.Recovery;
import java.util.List;

/** Runs XA recovery, and keeps a warning raised for each resource that it cannot reach. Only one thread may call it. */
public final class RecoveryTask implements BackgroundTask {
    private static final String KEY_PREFIX = "recovery ";

    private final Recovery recovery;
    private final Warnings warnings;
    private List<String> raised = List.of();

    public RecoveryTask(Recovery recovery, Warnings warnings) {
        this.recovery = recovery;
        this.warnings = warnings;
    }

    /** Each problem is its own key, so it is logged once, even if several outlets share a folder. */
    @Override
    public void run() {
        recovery.scan();
        List<String> problems = recovery.problems();
        problems.forEach(problem -> warnings.raise(KEY_PREFIX + problem, problem));
        raised.stream()
                .filter(problem -> !problems.contains(problem))
                .forEach(solved -> warnings.clear(KEY_PREFIX + solved));
        raised = problems;
    }
}
