package dev.cloakroom.connectors.table;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/**
 * Decodes text without losing a byte. Each byte that is not valid in the encoding becomes a lone surrogate, U+DC00 plus
 * its value, as with Python's {@code surrogateescape}. {@link InvalidByteRestoringEncoder} reverses that.
 */
final class InvalidByteEscapingReader extends Reader {
    private static final int FIRST_ESCAPE = 0xDC00;
    private static final int BUFFER_SIZE = 16 * 1024;

    private final InputStream source;
    private final CharsetDecoder decoder;
    private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER_SIZE).flip();
    private final CharBuffer chars = CharBuffer.allocate(BUFFER_SIZE).flip();
    private boolean isAtEnd;

    InvalidByteEscapingReader(InputStream source, Charset encoding) {
        this.source = source;
        this.decoder = encoding.newDecoder();
    }

    /** The index of the first escaped byte at or after {@code from}, or -1. */
    static int indexOfEscape(String text, int from) {
        for (int index = from; index < text.length(); index++) {
            if ((text.charAt(index) & 0xFF00) == FIRST_ESCAPE
                    && (index == 0 || !Character.isHighSurrogate(text.charAt(index - 1)))) {
                return index;
            }
        }
        return -1;
    }

    static boolean hasEscape(String text) {
        return indexOfEscape(text, 0) >= 0;
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        while (!chars.hasRemaining()) {
            if (isAtEnd && !bytes.hasRemaining()) {
                return -1;
            }
            decode();
        }
        int count = Math.min(length, chars.remaining());
        chars.get(buffer, offset, count);
        return count;
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private void decode() throws IOException {
        CoderResult result = decoder.decode(bytes, chars.clear(), isAtEnd);
        if (result.isError() && chars.remaining() >= result.length()) {
            for (int count = result.length(); count > 0; count--) {
                chars.put((char) (FIRST_ESCAPE + Byte.toUnsignedInt(bytes.get())));
            }
        } else if (result.isUnderflow() && !isAtEnd) {
            bytes.compact();
            int count = source.read(bytes.array(), bytes.position(), bytes.remaining());
            isAtEnd = count < 0;
            bytes.position(bytes.position() + Math.max(count, 0)).flip();
        }
        chars.flip();
    }
}
