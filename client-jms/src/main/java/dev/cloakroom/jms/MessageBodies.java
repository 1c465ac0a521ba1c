package dev.cloakroom.jms;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;

/** Measures and streams the bodies of ordinary messages. */
final class MessageBodies {
    private static final int CHARS_PER_BLOCK = 64 * 1024;

    private MessageBodies() {}

    /** Whether the text has more than {@code limit} bytes in UTF-8. */
    static boolean isLongerThan(String text, int limit) {
        return text.length() > limit || (3L * text.length() > limit && text.getBytes(UTF_8).length > limit);
    }

    /** Encodes text as UTF-8, a block at a time. Reading fails on half of a surrogate pair, which UTF-8 cannot represent. */
    static InputStream stream(String text) {
        return new BlockStream() {
            private int position;

            @Override
            ByteBuffer nextBlock() throws IOException {
                int start = position;
                position += Math.min(text.length() - start, CHARS_PER_BLOCK);
                if (position < text.length() && Character.isHighSurrogate(text.charAt(position - 1))) {
                    position--;
                }
                try {
                    return UTF_8.newEncoder()
                            .encode(CharBuffer.wrap(
                                    text.substring(start, position).toCharArray()));
                } catch (CharacterCodingException e) {
                    throw new IOException("The text is not valid Unicode. It has half of a surrogate pair.", e);
                }
            }
        };
    }

    static InputStream stream(BytesMessage message) throws JMSException {
        message.reset();
        return new BlockStream() {
            private final byte[] block = new byte[64 * 1024];

            @Override
            ByteBuffer nextBlock() throws IOException {
                try {
                    return ByteBuffer.wrap(block, 0, Math.max(0, message.readBytes(block)));
                } catch (JMSException e) {
                    throw new IOException(e.getMessage(), e);
                }
            }
        };
    }

    private abstract static class BlockStream extends InputStream {
        private ByteBuffer current = ByteBuffer.allocate(0);

        /** Returns an empty block at the end. */
        abstract ByteBuffer nextBlock() throws IOException;

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            if (!current.hasRemaining()) {
                current = nextBlock();
            }
            int count = Math.min(length, current.remaining());
            current.get(buffer, offset, count);
            return count == 0 && length > 0 ? -1 : count;
        }
    }
}
