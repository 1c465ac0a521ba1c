package dev.cloakroom.engine.plugin;

import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepOutput;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The output of a step that runs on a worker thread. Each call counts as activity, and fails once the run has ended. */
record GuardedStepOutput(StepOutput output, IdleTimeoutExecutor.Transfer transfer) implements StepOutput {
    @Override
    public OutputStream bytes() throws IOException {
        return transfer.watch(transfer.use(output::bytes));
    }

    @Override
    public void nextResult() throws IOException {
        transfer.use(() -> {
            output.nextResult();
            return true;
        });
    }

    @Override
    public void requireRoomFor(long bytes) throws IOException {
        output.requireRoomFor(bytes);
    }

    @Override
    public void setName(String name) throws StepException {
        output.setName(name);
    }

    @Override
    public void setContentType(String type) {
        output.setContentType(type);
    }

    @Override
    public void setProperty(String key, @Nullable String value) throws StepException {
        output.setProperty(key, value);
    }
}
