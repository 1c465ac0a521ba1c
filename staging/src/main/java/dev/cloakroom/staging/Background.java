package dev.cloakroom.staging;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Threads for the work that goes on beside a transfer. Where all are busy, the transfer's own thread does it. */
public final class Background {
    public static final Executor THREADS = new ThreadPoolExecutor(
            0,
            32,
            1,
            TimeUnit.MINUTES,
            new SynchronousQueue<>(),
            work -> {
                Thread thread = new Thread(work, "beside a transfer");
                thread.setDaemon(true);
                return thread;
            },
            new ThreadPoolExecutor.CallerRunsPolicy());

    private Background() {}
}
