package dev.cloakroom.connectors.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Recognises, by their first bytes, the kinds of file that are sent to a table outlet by mistake. */
final class BinaryFormatDetector {
    private static final int PREFIX_SIZE = 512;
    private static final List<Signature> BINARY_FORMATS = List.of(
            new Signature("\\x1F\\x8B\\x08", "compressed with gzip"),
            new Signature("BZh[1-9]1AY&SY", "compressed with bzip2"),
            new Signature("\\xFD7zXZ\\x00", "compressed with xz"),
            new Signature("\\x28\\xB5\\x2F\\xFD", "compressed with zstd"),
            new Signature("7z\\xBC\\xAF\\x27\\x1C", "a 7z archive"),
            new Signature(".{257}ustar(\\x0000|  \\x00)", "a tar archive"),
            new Signature("PK(\\x03\\x04|\\x05\\x06)", "a ZIP archive, or a workbook such as .xlsx"),
            new Signature("\\xD0\\xCF\\x11\\xE0", "an Office document, such as .xls"),
            new Signature("%PDF-\\d", "a PDF document"),
            new Signature("PAR1\\x15", "a Parquet file"),
            // Armor, or the header and version of a session key, a compressed or a one-pass signature packet.
            new Signature(
                    "-----BEGIN PGP |([\\x84\\x8C].|[\\xC1\\xC3].{1,2}|\\x85..)[\\x03-\\x06]|\\xA3[\\x01-\\x03]|[\\x90\\xC4]\\x0D\\x03",
                    "encrypted or signed with PGP"));

    private record Signature(Pattern start, String name) {
        Signature(String start, String name) {
            this(Pattern.compile(start, Pattern.DOTALL), name);
        }

        boolean starts(String prefix) {
            return start.matcher(prefix).lookingAt();
        }
    }

    private BinaryFormatDetector() {}

    /**
     * Fails if the payload is a known binary format. Leaves the stream at its start.
     */
    static void requireText(BufferedInputStream payload) throws IOException, BadDataException {
        payload.mark(PREFIX_SIZE);
        String prefix = new String(payload.readNBytes(PREFIX_SIZE), ISO_8859_1);
        payload.reset();
        for (Signature kind : BINARY_FORMATS) {
            if (kind.starts(prefix)) {
                throw BadDataException.inFile(
                        "The file is " + kind.name() + ". A table outlet accepts only plain delimited text.");
            }
        }
    }
}
