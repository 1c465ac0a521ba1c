package dev.cloakroom.connectors.xslt;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.TimeZone;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** The node's handle on one {@link WorkerMain} process. One thread uses it at a time. */
final class WorkerProcess {
    private static final int HEAP_MIB = 128;
    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

    /** The exit status that {@code -XX:+ExitOnOutOfMemoryError} gives. */
    private static final int OUT_OF_MEMORY = 3;

    private final ScheduledExecutorService timer;
    private final Process process;
    private final DataInputStream fromWorker;
    private final DataOutputStream toWorker;
    private @Nullable Future<?> idleExpiry;
    private boolean started;
    private boolean reusable;
    private long nanosLeft;
    private volatile boolean timedOut;

    WorkerProcess(ScheduledExecutorService timer) throws IOException {
        this.timer = timer;
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx" + HEAP_MIB + "m",
                        "-Xmn16m",
                        "-XX:+UseSerialGC",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-XX:-UsePerfData",
                        // Standard output carries the protocol, so the JVM must not print there.
                        "-XX:+DisplayVMOutputToStderr",
                        "-Xlog:disable",
                        "-Duser.timezone=" + TimeZone.getDefault().getID(),
                        WorkerMain.class.getName(),
                        String.valueOf(ProcessHandle.current().pid()))
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        // The node's agents, ports and heap size are not meant for a worker.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        process = builder.start();
        fromWorker = new DataInputStream(process.getInputStream());
        toWorker = new DataOutputStream(process.getOutputStream());
    }

    /**
     * Maps one document, and returns the result's content type. Time spent reading {@code document} or writing
     * {@code result} does not count against the timeout.
     */
    String map(MapDefinition definition, InputStream document, OutputStream result, Duration timeout)
            throws IOException {
        reusable = false;
        if (!started) {
            nanosLeft = START_TIMEOUT.toNanos();
            if (call(fromWorker::readUnsignedByte) != WorkerProtocol.READY) {
                throw new ProblemException(
                        ErrorCode.UNAVAILABLE, "The map's worker process did not start. Try again later.");
            }
            started = true;
        }
        nanosLeft = timeout.toNanos();
        int message = call(() -> {
            definition.writeTo(toWorker);
            return nextMessage();
        });
        while (message == WorkerProtocol.READ || message == WorkerProtocol.WRITE) {
            if (message == WorkerProtocol.READ) {
                byte[] block = document.readNBytes(WorkerProtocol.BLOCK_SIZE);
                nanosLeft = timeout.toNanos();
                message = call(() -> {
                    WorkerProtocol.writeBytes(toWorker, block, 0, block.length);
                    return nextMessage();
                });
            } else {
                result.write(call(() -> WorkerProtocol.readBytes(fromWorker)));
                message = call(this::nextMessage);
            }
        }
        return readOutcome(message);
    }

    boolean isReusable() {
        return reusable && !timedOut;
    }

    void enterIdle(Future<?> expiry) {
        idleExpiry = expiry;
    }

    /** Returns false if the process has ended while it was idle. */
    boolean leaveIdle() {
        if (idleExpiry != null) {
            idleExpiry.cancel(false);
        }
        return process.isAlive();
    }

    void stop() {
        process.destroyForcibly();
    }

    private String readOutcome(int message) throws IOException {
        if (message == WorkerProtocol.DONE) {
            String contentType = call(fromWorker::readUTF);
            reusable = call(fromWorker::readBoolean);
            return contentType;
        }
        if (message != WorkerProtocol.REJECTED) {
            throw new IOException("The map's worker process sent the unknown message " + message);
        }
        ProblemException problem =
                call(() -> new ProblemException(ErrorCode.valueOf(fromWorker.readUTF()), fromWorker.readUTF()));
        reusable = call(fromWorker::readBoolean);
        throw problem;
    }

    private int nextMessage() throws IOException {
        toWorker.flush();
        return fromWorker.readUnsignedByte();
    }

    /** Runs one exchange with the worker, and kills the worker if that takes longer than the remaining time. */
    private <T> T call(IOSupplier<T> exchange) throws IOException {
        long start = System.nanoTime();
        Future<?> killTask = timer.schedule(
                () -> {
                    timedOut = true;
                    stop();
                },
                nanosLeft,
                TimeUnit.NANOSECONDS);
        try {
            return exchange.get();
        } catch (IOException e) {
            throw explainExit(process.onExit().join().exitValue(), e);
        } finally {
            killTask.cancel(false);
            nanosLeft -= System.nanoTime() - start;
        }
    }

    /** An exit that the document did not cause is the node's fault, so the sender can retry. */
    private ProblemException explainExit(int status, IOException cause) {
        if (started && timedOut) {
            return new ProblemException(
                    ErrorCode.MAP_FAILED,
                    "The document cannot be mapped: the stylesheet was stopped because it ran for longer than the map's"
                            + " timeout. Fix the stylesheet, or raise the timeout.");
        }
        if (started && status == OUT_OF_MEMORY) {
            return new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "Mapping the document needs more than " + HEAP_MIB + " MiB of memory. Choose a smaller element for"
                            + " the map's each, or keep less in the stylesheet's variables.");
        }
        return new ProblemException(
                ErrorCode.UNAVAILABLE,
                "The map's worker process ended with status " + status + ". Try again later.",
                cause);
    }
}
