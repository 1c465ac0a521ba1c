package dev.cloakroom.jms;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.ProblemException;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UTFDataFormatException;
import java.lang.ref.Cleaner;
import java.lang.reflect.Method;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The body of a received message, which is downloaded when the application reads it. */
final class StagedBody {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final int MAX_ARRAY_SIZE = Integer.MAX_VALUE - 8;

    /** The most that one call can read before it fails: the longest text of {@code readUTF}, and its length. */
    private static final int MAX_VALUE_SIZE = 65_537;

    final ReceivedReference received;
    private final long size;
    private final Set<InputStream> downloads = ConcurrentHashMap.newKeySet();

    private @Nullable DataInputStream reader;
    private boolean needsReset;
    private @Nullable String text;

    /** The application's own array, if it has read the whole body into one. It is reused only while its checksum is right. */
    private byte @Nullable [] array;

    StagedBody(ReceivedReference received) {
        this.received = received;
        this.size = received.reference.size();
        CLEANER.register(this, cleanUp(received, downloads));
    }

    long size() {
        return size;
    }

    InputStream open() throws JMSException {
        InputStream copy = openCopy();
        if (copy != null) {
            return copy;
        }
        try {
            return new Download(received.open());
        } catch (IOException | ProblemException e) {
            throw unreadable(e);
        }
    }

    /** Returns the body if the application has it in memory, and otherwise null. */
    @Nullable
    InputStream openCopy() {
        if (text != null) {
            return MessageBodies.stream(text);
        }
        if (array == null) {
            return null;
        }
        CRC32C checksum = new CRC32C();
        checksum.update(array, 0, (int) size);
        return HexFormat.of().toHexDigits((int) checksum.getValue()).equals(received.reference.crc32c())
                ? new ByteArrayInputStream(array, 0, (int) size)
                : null;
    }

    String text() throws JMSException {
        if (text == null) {
            text = new String(readAll(), UTF_8);
            received.finish(true);
        }
        return text;
    }

    byte[] bytes() throws JMSException {
        reset();
        byte[] all = readAll();
        remember(all);
        return all;
    }

    int readBytes(byte[] buffer, int length) throws JMSException {
        Objects.checkFromIndexSize(0, length, buffer.length);
        try {
            int count = reader().readNBytes(buffer, 0, length);
            if (count == size) {
                remember(buffer);
            }
            return count == 0 && length > 0 ? -1 : count;
        } catch (IOException e) {
            needsReset = true;
            throw unreadable(e);
        }
    }

    /** Runs a method such as {@code readInt}. {@link BytesMessage} has the same names and encodings as {@link DataInputStream}. */
    @Nullable
    Object readValue(Method method) throws Exception {
        DataInputStream input;
        try {
            input = reader();
        } catch (JMSException e) {
            throw failureOf(method, e);
        }
        input.mark(MAX_VALUE_SIZE);
        try {
            return JmsHandler.callSameMethod(DataInputStream.class, input, method, new Object[0]);
        } catch (EOFException e) {
            input.reset();
            throw new MessageEOFException("The end of the message has been reached.");
        } catch (UTFDataFormatException e) {
            input.reset();
            throw new MessageFormatException(e.getMessage());
        } catch (IOException e) {
            needsReset = true;
            throw failureOf(method, unreadable(e));
        }
    }

    /** ActiveMQ Classic copies another provider's message with {@code readByte}, and takes any checked exception for its end. */
    private static Exception failureOf(Method method, JMSException failure) {
        return method.getName().equals("readByte") ? JmsErrors.unchecked(failure) : failure;
    }

    void reset() {
        close(reader);
        reader = null;
        needsReset = false;
    }

    void discard() {
        downloads.forEach(StagedBody::close);
        received.finish(true);
    }

    private DataInputStream reader() throws JMSException {
        if (needsReset) {
            throw new MessageNotReadableException(
                    "An earlier read has failed. Call reset() to read the body again from its start.");
        }
        if (reader == null) {
            reader = new DataInputStream(new BufferedInputStream(open()));
        }
        return reader;
    }

    private byte[] readAll() throws JMSException {
        if (size > MAX_ARRAY_SIZE) {
            received.fail();
            throw new MessageFormatException(
                    "The body has " + size + " bytes, which is more than an array holds. Use ClaimCheck.open.");
        }
        boolean isRead = false;
        try (InputStream body = open()) {
            byte[] all = new byte[(int) size];
            new DataInputStream(body).readFully(all);
            isRead = true;
            return all;
        } catch (IOException e) {
            throw unreadable(e);
        } finally {
            if (!isRead) {
                // This also covers an OutOfMemoryError.
                received.fail();
            }
        }
    }

    private void remember(byte[] wholeBody) {
        array = wholeBody;
        received.finish(true);
    }

    private JMSException unreadable(Exception cause) {
        received.fail();
        return JmsErrors.of(
                "The body of reference " + received.reference.id() + " cannot be read from Cloakroom", cause);
    }

    /** This is static, because the action must not refer to the body. */
    private static Runnable cleanUp(ReceivedReference received, Set<InputStream> downloads) {
        return () -> received.service.followUps.execute(() -> {
            downloads.forEach(StagedBody::close);
            received.onGarbageCollected();
        });
    }

    private static void close(@Nullable InputStream download) {
        try {
            if (download != null) {
                download.close();
            }
        } catch (IOException e) {
            // Nothing more is read from it.
        }
    }

    /** Reports its end or its failure. As an inner class, it also keeps the body from being garbage collected. */
    private final class Download extends InputStream {
        private final InputStream payload;
        private long position;

        Download(InputStream payload) {
            this.payload = payload;
            downloads.add(payload);
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int count;
            try {
                count = payload.read(buffer, offset, length);
            } catch (IOException e) {
                received.fail();
                throw e;
            }
            position += Math.max(0, count);
            if (count > 0 && position == size) {
                close();
                received.finish(false);
            }
            return count;
        }

        /** The JDK copies in blocks of 8 KiB, which costs many more system calls. */
        @Override
        public long transferTo(OutputStream out) throws IOException {
            long start = position;
            byte[] block = new byte[256 * 1024];
            for (int count; (count = read(block, 0, block.length)) >= 0; ) {
                out.write(block, 0, count);
            }
            return position - start;
        }

        @Override
        public void close() {
            StagedBody.close(payload);
            downloads.remove(payload);
        }
    }
}
