package dev.cloakroom.spi;

/** One run of a task that is repeated. A failure is logged, and the task runs again after its pause. */
@FunctionalInterface
public interface BackgroundTask {
    void run() throws Exception;
}
