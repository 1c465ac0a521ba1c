package dev.cloakroom.spi;

/** One run of a task that is repeated. A failure's message is logged, so it must hold no secret. */
@FunctionalInterface
public interface BackgroundTask {
    void run() throws Exception;
}
