package dev.cloakroom.routes.outlet.table;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.nio.charset.CodingErrorAction;
import org.jspecify.annotations.Nullable;

/** A file, a row at a time. */
interface Rows {
    /** In characters. */
    int LONGEST = 256 * 1024;

    /** Stands for bytes that are not in the encoding. It is half of a pair, so no text has it alone. */
    char UNDECODABLE = '\uDFFF';

    /**
     * Null at the end.
     *
     * @param width how many fields are expected, where the last takes the rest of the line
     */
    @Nullable
    Row next(int width) throws IOException, BadData;

    static Rows of(InputStream payload, Dialect dialect) throws IOException {
        PushbackReader text = new PushbackReader(new InputStreamReader(
                payload,
                dialect.encoding()
                        .newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(UNDECODABLE))));
        int first = text.read();
        if (first >= 0 && first != '\uFEFF') {
            text.unread(first);
        }
        return dialect.format() == Dialect.Format.TSV
                ? new TsvRows(text, dialect.delimiter())
                : new CsvRows(text, dialect.delimiter());
    }

    static boolean isUndecodable(String text) {
        return text.indexOf(UNDECODABLE) >= 0 && text.codePoints().anyMatch(point -> point == UNDECODABLE);
    }

    static BadData undecodable(long line, @Nullable String column, Dialect dialect) {
        return BadData.inFile(
                line,
                column,
                "its bytes are not " + dialect.encoding()
                        + ". Set the outlet's encoding to the file's, such as windows-1252 or UTF-16.");
    }
}
