package dev.cloakroom.bench;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.function.IOFunction;

/** Another product's server, running as a process on a loopback port. */
record BaselineServer(Process process, int port) implements AutoCloseable {
    /** Starts the server, and returns when it accepts connections. */
    static BaselineServer start(IOFunction<Integer, List<String>> command) throws IOException, InterruptedException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Process process = new ProcessBuilder(command.apply(port))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        while (process.isAlive()) {
            try (Socket unused = new Socket(InetAddress.getLoopbackAddress(), port)) {
                return new BaselineServer(process, port);
            } catch (ConnectException e) {
                Thread.sleep(100);
            }
        }
        throw new IOException(command.apply(port).get(0) + " did not start");
    }

    /** Runs a main class of this module in a new JVM, with its port and its folder as arguments. */
    static BaselineServer java(String heap, Class<?> main, Path folder) throws IOException, InterruptedException {
        return start(port -> List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heap,
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                port.toString(),
                folder.toString()));
    }

    ProcessorMeter meter() {
        return new ProcessorMeter().withServer(process.toHandle());
    }

    String url(String path) {
        return "http://127.0.0.1:" + port + path;
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
