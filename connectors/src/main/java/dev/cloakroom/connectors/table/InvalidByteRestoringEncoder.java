package dev.cloakroom.connectors.table;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;

/**
 * Turns the text of an {@link InvalidByteEscapingReader} back into bytes. The results of successive calls can be concatenated into
 * one encoded text.
 */
final class InvalidByteRestoringEncoder {
    private final CharsetEncoder encoder;
    private final ByteBuffer buffer = ByteBuffer.allocate(8 * 1024);

    InvalidByteRestoringEncoder(Charset encoding) {
        this.encoder = encoding.newEncoder();
    }

    byte[] encode(String text) throws CharacterCodingException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
        int from = 0;
        for (int escape = InvalidByteEscapingReader.indexOfEscape(text, 0);
                escape >= 0;
                escape = InvalidByteEscapingReader.indexOfEscape(text, from)) {
            encode(CharBuffer.wrap(text, from, escape), bytes);
            bytes.write(text.charAt(escape) & 0xFF);
            from = escape + 1;
        }
        encode(CharBuffer.wrap(text, from, text.length()), bytes);
        return bytes.toByteArray();
    }

    private void encode(CharBuffer text, ByteArrayOutputStream bytes) throws CharacterCodingException {
        CoderResult result;
        do {
            result = encoder.encode(text, buffer.clear(), false);
            bytes.write(buffer.array(), 0, buffer.position());
        } while (result.isOverflow());
        if (result.isError()) {
            result.throwException();
        }
    }
}
