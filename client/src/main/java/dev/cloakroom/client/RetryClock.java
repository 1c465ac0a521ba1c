package dev.cloakroom.client;

import java.time.Instant;

/** The time that {@link Backoff} reads and waits on. Tests replace it with a clock that does not really wait. */
interface RetryClock {
    RetryClock SYSTEM = new RetryClock() {
        @Override
        public Instant now() {
            return Instant.now();
        }

        @Override
        public void sleep(long millis) throws InterruptedException {
            Thread.sleep(millis);
        }
    };

    Instant now();

    void sleep(long millis) throws InterruptedException;
}
