package dev.cloakroom.connectors.table;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/**
 * The text of a payload, after its byte-order mark.
 *
 * @param byteOrderMark the text that restores the mark when it is encoded. It is empty if the payload has none, or if
 *     the charset handles the mark itself
 */
record DecodedText(BufferedReader reader, String byteOrderMark) {
    private static final String MARK = String.valueOf(ByteOrderMark.UTF_BOM);

    /** Starts to decode a payload. Fails if its byte-order mark contradicts the encoding. */
    static DecodedText of(InputStream payload, Charset encoding) throws IOException, BadDataException {
        List<ByteOrderMark> foreign = marksOfOtherEncodings(encoding);
        BOMInputStream bytes = BOMInputStream.builder()
                .setInputStream(payload)
                .setByteOrderMarks(Stream.concat(foreign.stream(), markOfEncoding(encoding).stream())
                        .toArray(ByteOrderMark[]::new))
                .get();
        ByteOrderMark found = bytes.getBOM();
        if (found != null && foreign.contains(found)) {
            throw BadDataException.inFile(
                    1,
                    null,
                    "the file's byte-order mark says that it is in " + family(found)
                            + ". Set the outlet's encoding to that.");
        }
        return new DecodedText(
                new BufferedReader(new InvalidByteEscapingReader(bytes, encoding)),
                found == null ? "" : new String(found.getBytes(), encoding));
    }

    /** The marks of other encodings. UTF-32 has none, because its little-endian mark starts like that of UTF-16. */
    private static List<ByteOrderMark> marksOfOtherEncodings(Charset encoding) {
        return Stream.of(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .filter(mark -> !encoding.name().matches("(?i).*(" + family(mark) + "|UTF-32).*"))
                .toList();
    }

    /**
     * The mark as the encoding writes it. The charset UTF-16 writes it twice, so a single one is left to its decoder,
     * which needs it.
     */
    private static Optional<ByteOrderMark> markOfEncoding(Charset encoding) {
        if (!encoding.newEncoder().canEncode(MARK)) {
            return Optional.empty();
        }
        byte[] bytes = MARK.getBytes(encoding);
        return Optional.of(new ByteOrderMark(
                encoding.name(),
                IntStream.range(0, bytes.length)
                        .map(index -> Byte.toUnsignedInt(bytes[index]))
                        .toArray()));
    }

    private static String family(ByteOrderMark mark) {
        return mark.equals(ByteOrderMark.UTF_8) ? "UTF-8" : "UTF-16";
    }
}
