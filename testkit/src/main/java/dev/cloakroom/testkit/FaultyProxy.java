package dev.cloakroom.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;

/** A TCP proxy that counts the bytes sent to a server, and fails where a test tells it to. */
public final class FaultyProxy implements AutoCloseable {
    public final AtomicLong bytesSent = new AtomicLong();

    /** Closes the connection when {@link #bytesSent} reaches each of these values. */
    public final Queue<Long> disconnectAt = new PriorityBlockingQueue<>();

    /** Stops forwarding to the server while {@link #bytesSent} is above this value. */
    public volatile long holdAt = Long.MAX_VALUE;

    /** Drops the next response that matches, and closes its connection. */
    public volatile Predicate<String> dropsResponse = response -> false;

    /** Stops forwarding in both directions, but keeps the connections open. */
    public volatile boolean frozen;

    /** Delays each block that is sent to the server, as a distant server would. */
    public volatile Duration requestDelay = Duration.ZERO;

    /** Closes each new connection at once. */
    public volatile boolean refuses;

    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    public FaultyProxy(int port) throws IOException {
        var unused = threads.submit(() -> {
            while (true) {
                Socket client = server.accept();
                if (refuses) {
                    client.close();
                    continue;
                }
                try {
                    Socket node = new Socket(InetAddress.getLoopbackAddress(), port);
                    threads.execute(() -> forward(client, node, true));
                    threads.execute(() -> forward(node, client, false));
                } catch (ConnectException e) {
                    client.close();
                }
            }
        });
    }

    public URI url() {
        return URI.create("http://127.0.0.1:" + server.getLocalPort());
    }

    public void disconnectAll() {
        open.forEach(IOUtils::closeQuietly);
    }

    @Override
    public void close() throws IOException {
        server.close();
        threads.shutdownNow();
    }

    private void forward(Socket from, Socket to, boolean towardsNode) {
        open.add(from);
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] block = new byte[64 * 1024];
            for (int count; (count = from.getInputStream().read(block)) >= 0; ) {
                if (frozen) {
                    await().forever().until(() -> !frozen);
                }
                if (towardsNode ? isCutAfter(count) : isLost(new String(block, 0, count, ISO_8859_1))) {
                    return;
                }
                if (towardsNode) {
                    LockSupport.parkNanos(requestDelay.toNanos());
                }
                to.getOutputStream().write(block, 0, count);
            }
        } catch (IOException e) {
            // The thread for the other direction has closed the sockets.
        } finally {
            open.remove(from);
        }
    }

    private boolean isCutAfter(int count) {
        long total = bytesSent.addAndGet(count);
        if (total > holdAt) {
            await().until(() -> total <= holdAt);
        }
        return disconnectAt.removeIf(cut -> cut <= total);
    }

    private boolean isLost(String response) {
        boolean lost = dropsResponse.test(response);
        if (lost) {
            dropsResponse = later -> false;
        }
        return lost;
    }
}
