package dev.cloakroom.connectors.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnresolvedAddressException;

/** Sends clamd's {@code INSTREAM} command. The node's idle timeout interrupts a call that hangs. */
record ClamdClient(SocketAddress address) {
    private static final int CHUNK_SIZE = 64 * 1024;
    private static final int MAX_REPLY_BYTES = 1_024;

    /** Returns the reply without its prefix: {@code OK}, a name and {@code FOUND}, or a text and {@code ERROR}. */
    String scan(InputStream bytes) throws IOException {
        try (SocketChannel socket = connect()) {
            boolean isSent = write(socket, ByteBuffer.wrap("zINSTREAM\0".getBytes(UTF_8)));
            byte[] chunk = new byte[Integer.BYTES + CHUNK_SIZE];
            // An empty chunk ends the stream.
            for (int count = 1; isSent && count > 0; ) {
                count = bytes.readNBytes(chunk, Integer.BYTES, CHUNK_SIZE);
                isSent = write(
                        socket, ByteBuffer.wrap(chunk, 0, Integer.BYTES + count).putInt(0, count));
            }
            String reply = readReply(socket);
            if (!isSent && reply.equals("OK")) {
                throw unavailable("has answered before it had the whole file");
            }
            return reply;
        }
    }

    ProblemException unavailable(String cause) {
        return new ProblemException(
                ErrorCode.UNAVAILABLE, "The step scan cannot run now, because clamd " + cause + ".");
    }

    private SocketChannel connect() {
        try {
            return SocketChannel.open(
                    address instanceof InetSocketAddress host
                            ? new InetSocketAddress(host.getHostString(), host.getPort())
                            : address);
        } catch (IOException | UnresolvedAddressException e) {
            throw unavailable("cannot be reached: " + Failures.describe(e));
        }
    }

    /** Returns false if clamd has stopped reading. Its reply then says why. */
    private static boolean write(SocketChannel socket, ByteBuffer bytes) {
        try {
            while (bytes.hasRemaining()) {
                socket.write(bytes);
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private String readReply(SocketChannel socket) {
        ByteBuffer reply = ByteBuffer.allocate(MAX_REPLY_BYTES);
        try {
            while (reply.hasRemaining() && socket.read(reply) > 0) {
                String text = new String(reply.array(), 0, reply.position(), UTF_8);
                if (text.indexOf(0) >= 0) {
                    return Failures.oneLine(text.substring(0, text.indexOf(0)).replaceFirst("^stream: ", ""));
                }
            }
        } catch (IOException e) {
            throw unavailable("has closed the connection: " + Failures.describe(e));
        }
        throw unavailable("has sent no result");
    }
}
