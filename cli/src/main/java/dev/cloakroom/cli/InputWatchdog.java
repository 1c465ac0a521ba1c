package dev.cloakroom.cli;

import java.io.IOException;

/**
 * Keeps a program from seeing the end of its input if this process is killed. Otherwise the program would take a part of
 * a payload for the whole. A second process holds the pipe open, and kills the program if this process ends first. It needs
 * Linux's {@code /proc}, and gets nothing but the program's process id.
 */
final class InputWatchdog implements AutoCloseable {
    private static final String SCRIPT = """
            trap '' INT TERM HUP
            stop() { kill -STOP $1; for child in $(cat /proc/$1/task/*/children); do stop $child; done; kill -KILL $1; }
            test -p /proc/$1/fd/0 || exit
            exec 3>>/proc/$1/fd/0
            echo
            read -r unused || stop $1
            """;

    private final Process watchdog;

    /** Returns when the watchdog holds the pipe, or has found that the program no longer reads it. */
    InputWatchdog(Process program) throws IOException {
        watchdog = new ProcessBuilder("sh", "-c", SCRIPT, "cloakroom-watchdog", Long.toString(program.pid()))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        watchdog.getInputStream().readNBytes(1);
    }

    /** Lets the program see the end of its input. */
    @Override
    public void close() {
        watchdog.destroyForcibly();
    }
}
