package dev.cloakroom.xa;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.net.SocketFactory;

/**
 * Creates sockets whose read timeout also limits each write. A write to a server that has stopped reading would
 * otherwise block indefinitely. Aborting the JDBC connection does not help, since closing a TLS socket waits for its
 * writer. This class is public only because the driver creates it by reflection.
 */
public final class WriteTimeoutSocketFactory extends SocketFactory {
    /** The deadline of each running write, as a {@link System#nanoTime} value. */
    private static final Map<TimedSocket, Long> DEADLINES = new ConcurrentHashMap<>();

    static {
        var unused = Executors.newSingleThreadScheduledExecutor(work -> {
                    Thread thread = new Thread(work, "database write timeouts");
                    thread.setDaemon(true);
                    return thread;
                })
                .scheduleWithFixedDelay(WriteTimeoutSocketFactory::closeOverdue, 1, 1, TimeUnit.SECONDS);
    }

    @Override
    public Socket createSocket() {
        return new TimedSocket();
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket(InetAddress.getByName(host), port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return connect(new InetSocketAddress(host, port), new InetSocketAddress(0));
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) throws IOException {
        return createSocket(InetAddress.getByName(host), port, localHost, localPort);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) throws IOException {
        return connect(new InetSocketAddress(host, port), new InetSocketAddress(localHost, localPort));
    }

    private static Socket connect(InetSocketAddress remote, InetSocketAddress local) throws IOException {
        Socket socket = new TimedSocket();
        try {
            socket.bind(local);
            socket.connect(remote);
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    private static void closeOverdue() {
        DEADLINES.forEach((socket, deadline) -> {
            if (System.nanoTime() - deadline > 0) {
                socket.timeOut();
            }
        });
    }

    private static final class TimedSocket extends Socket {
        private volatile boolean hasTimedOut;

        @Override
        public OutputStream getOutputStream() throws IOException {
            return new FilterOutputStream(super.getOutputStream()) {
                @Override
                public void write(int value) throws IOException {
                    write(new byte[] {(byte) value}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    writeInTime(out, bytes, offset, length);
                }
            };
        }

        private void writeInTime(OutputStream out, byte[] bytes, int offset, int length) throws IOException {
            int timeout = getSoTimeout();
            if (timeout > 0) {
                DEADLINES.put(this, System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeout));
            }
            try {
                out.write(bytes, offset, length);
            } catch (IOException e) {
                throw hasTimedOut ? new SocketTimeoutException("Write timed out") : e;
            } finally {
                DEADLINES.remove(this);
            }
        }

        private void timeOut() {
            hasTimedOut = true;
            try {
                close();
            } catch (IOException e) {
                // The next check retries if the write is still blocked.
            }
        }
    }
}
