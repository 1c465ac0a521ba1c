package dev.cloakroom.connectors.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;

/** Detects rows that are not in the outlet's encoding. It only rejects them, and never switches to another encoding. */
final class EncodingCheck {
    private final Charset encoding;
    private final boolean isUnicode;
    private final InvalidByteRestoringEncoder encoder;
    private long firstUtf8Line;
    private long utf8Rows;
    private long otherRows;

    EncodingCheck(Charset encoding) {
        this.encoding = encoding;
        this.isUnicode = encoding.name().contains("UTF");
        this.encoder = new InvalidByteRestoringEncoder(encoding);
    }

    static String invalidBytesMessage(Charset encoding) {
        return "its bytes are not " + encoding
                + ". If the whole file has another encoding, such as windows-1252, set the outlet's encoding.";
    }

    void requireDecoded(Row row) throws BadDataException, CharacterCodingException {
        if (!isUnicode && row.text().chars().anyMatch(character -> character > 0x7F)) {
            count(row);
        }
        if (InvalidByteEscapingReader.hasEscape(row.text())) {
            throw BadDataException.inRow(row.line(), null, invalidBytesMessage(encoding));
        }
    }

    /**
     * Fails if the file appears to be UTF-8. An encoding such as windows-1252 decodes nearly any bytes, so UTF-8 would
     * be loaded as garbled text. One row can be valid UTF-8 by chance, but a majority of the non-ASCII rows cannot.
     */
    void requireNotUtf8() throws BadDataException {
        if (utf8Rows > otherRows) {
            throw BadDataException.inFile(
                    firstUtf8Line,
                    null,
                    "the file is in UTF-8, and would be garbled as " + encoding
                            + ". Set the outlet's encoding to UTF-8.");
        }
    }

    private void count(Row row) throws CharacterCodingException {
        if (isUtf8BeyondAscii(encoder.encode(row.text()))) {
            firstUtf8Line = utf8Rows++ == 0 ? row.line() : firstUtf8Line;
        } else {
            otherRows++;
        }
    }

    private static boolean isUtf8BeyondAscii(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).length() < bytes.length;
        } catch (CharacterCodingException e) {
            return false;
        }
    }
}
